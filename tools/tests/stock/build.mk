# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
test-programs += nes-test-stock
nes-test-stock.src = tools/tests/stock/stock.c $(harness.src)
nes-test-stock.libs = $(harness.libs)
