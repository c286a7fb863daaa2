# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
subdir-ccflags-y += -I$(src)/include -I$(src)/include/uapi \
	-include $(src)/include/nes-compat.h

nes-header = $(if $(wildcard $(srctree)/include/$(1)),-DNES_HAVE_$(2))
subdir-ccflags-y += $(call nes-header,linux/unaligned.h,LINUX_UNALIGNED_H) \
	$(call nes-header,net/gso.h,NET_GSO_H)

obj-m += drivers/infiniband/hw/nes/
