// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/module.h>

MODULE_DESCRIPTION("Raw Ethernet queue pairs and multicast acceleration");
MODULE_LICENSE("Dual BSD/GPL");
