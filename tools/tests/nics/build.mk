# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
test-programs += nes-test-opening
nes-test-opening.src = tools/tests/nics/opening.c $(harness.src)
nes-test-opening.libs = $(harness.libs)
