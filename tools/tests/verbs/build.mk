# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
test-programs += nes-test
nes-test.src = $(wildcard tools/tests/verbs/*.c) $(harness.src)
nes-test.libs = $(harness.libs)
test-packages += udev ethtool
