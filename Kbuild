# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
subdir-ccflags-y += -I$(src)/include -I$(src)/include/uapi

obj-m += drivers/infiniband/hw/nes/
