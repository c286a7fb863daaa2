/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every difference between the kernels that the modules build for. Kbuild
 * includes this file ahead of each source, which is written for Linux 6.12.
 */
#ifndef NES_COMPAT_H
#define NES_COMPAT_H

#ifdef NES_HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifdef NES_HAVE_NET_GSO_H
#include <net/gso.h>
#endif

/* Before 6.11, create_cq was given the udata and not the bundle around it. */
#define NES_CREATE_CQ_OP(create)                                          \
	__builtin_choose_expr(                                            \
		__same_type(((const struct ib_device_ops *)0)->create_cq, \
			    &(create)),                                   \
		create, create##_udata)
#define NES_DEFINE_CREATE_CQ_UDATA(create)                                    \
	static int __maybe_unused create##_udata(                             \
		struct ib_cq *cq, const struct ib_cq_init_attr *attr,         \
		struct ib_udata *udata)                                       \
	{                                                                     \
		return create(cq, attr,                                       \
			      udata ? container_of(udata,                     \
						   struct uverbs_attr_bundle, \
						   driver_udata) :            \
				      NULL);                                  \
	}

#endif
