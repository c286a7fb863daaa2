# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
test-programs += ne020-test
ne020-test.src = $(wildcard tools/tests/ne020/*.c) $(traffic.src)
ne020-test.libs = $(traffic.libs)
test-packages += ethtool nftables socat udev

.PHONY: bench-ne020
bench-ne020: guest ## count a received frame's instructions on each path of the NE020's model [CASE=regex]
	@tools/tests/ne020/measure $(guest-kernel)
