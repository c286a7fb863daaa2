# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
test-packages += gdb perl socat
