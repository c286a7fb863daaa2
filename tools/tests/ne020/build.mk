# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
test-programs += ne020-test
ne020-test.src = $(wildcard tools/tests/ne020/*.c) $(harness.src)
ne020-test.libs = $(harness.libs)
test-packages += ethtool socat udev
