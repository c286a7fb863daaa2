/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every difference between the kernels that iw_nes builds for. Kbuild includes
 * this file ahead of each source; probes.c decides each NES_HAVE_.
 */
#ifndef NES_COMPAT_H
#define NES_COMPAT_H

/* Kconfig sees to this only in the kernel's tree. */
#if !defined(CONFIG_NETFILTER_INGRESS) || !defined(CONFIG_NETFILTER_EGRESS)
#error "iw_nes needs a kernel with CONFIG_NETFILTER_INGRESS and CONFIG_NETFILTER_EGRESS"
#endif

/* Before 6.10, and in early releases of 6.1 */
#ifndef __uninitialized
#define __uninitialized
#endif

/* Before 6.9 there is no such test, so assume the worst of these architectures. */
#include <linux/cacheinfo.h>
#ifndef NES_HAVE_CPU_DCACHE_IS_ALIASING
#define cpu_dcache_is_aliasing()                                        \
	(IS_ENABLED(CONFIG_ARC) || IS_ENABLED(CONFIG_CPU_CACHE_VIVT) || \
	 IS_ENABLED(CONFIG_CPU_V6) || IS_ENABLED(CONFIG_CPU_V6K) ||     \
	 IS_ENABLED(CONFIG_CSKY) || IS_ENABLED(CONFIG_M68K) ||          \
	 IS_ENABLED(CONFIG_MIPS) || IS_ENABLED(CONFIG_NIOS2) ||         \
	 IS_ENABLED(CONFIG_PARISC) || IS_ENABLED(CONFIG_SUPERH) ||      \
	 IS_ENABLED(CONFIG_SPARC) || IS_ENABLED(CONFIG_XTENSA))
#endif

/* Before 6.3 there is no such event, and no XDP mode. */
#ifndef NES_HAVE_XDP_FEAT_CHANGE
#define NETDEV_XDP_FEAT_CHANGE NETDEV_FEAT_CHANGE
#endif

/* Later kernels check every kfunc's arguments, and have no flag for it. */
#ifndef NES_HAVE_KF_TRUSTED_ARGS
#define KF_TRUSTED_ARGS 0
#endif

/* Later kernels keep no NAPI id in an XDP receive queue. */
#ifdef NES_HAVE_XDP_RXQ_NAPI_ID
#define nes_xdp_napi_id(rxq) ((rxq)->napi_id)
#else
#define nes_xdp_napi_id(rxq) ((void)(rxq), 0)
#endif

/* Before 6.8 a receive queue does not name its NAPI. */
#ifdef NES_HAVE_RX_QUEUE_NAPI
#define nes_rx_queue_napi(netdev, queue) READ_ONCE((netdev)->_rx[queue].napi)
#else
#define nes_rx_queue_napi(...) NULL
#endif

/* Before 6.9 work runs only in threads. */
#ifndef NES_HAVE_SYSTEM_BH_WQ
#include <linux/workqueue.h>
#define system_bh_wq system_highpri_wq
#endif

/* Before 6.9 a set of kfuncs is a plain set. */
#ifndef NES_HAVE_BTF_KFUNCS_START
#define BTF_KFUNCS_START BTF_SET8_START
#define BTF_KFUNCS_END BTF_SET8_END
#endif

/* From 6.15 some drivers need their netdev's own lock held beside RTNL. */
#ifdef NES_HAVE_NETDEV_LOCK_H
#include <net/netdev_lock.h>
#define nes_netdev_update_features(netdev)          \
	do {                                        \
		struct net_device *dev_ = (netdev); \
		netdev_lock_ops(dev_);              \
		netdev_update_features(dev_);       \
		netdev_unlock_ops(dev_);            \
	} while (0)
#else
#define nes_netdev_update_features netdev_update_features
#endif

/* Later kernels defer some drivers' rx mode, and run it on a change of nothing. */
#ifdef NES_HAVE_SET_RX_MODE_ASYNC
#define nes_netdev_flush_rx_mode(netdev) dev_set_allmulti(netdev, 0)
#else
#define nes_netdev_flush_rx_mode(netdev) ((void)(netdev))
#endif

/* Before 6.11, bottom halves off exclude a CPU's other tasks under PREEMPT_RT too. */
#include <linux/irqflags.h>
#include <linux/local_lock.h>
#ifndef local_lock_nested_bh
#define local_lock_nested_bh(lock) ((void)(lock))
#define local_unlock_nested_bh(lock) ((void)(lock))
#endif

/* Before 6.2 all namespaces share one. */
#ifdef NES_HAVE_NETNS_UDP_TABLE
#define nes_udp_table(net) ((net)->ipv4.udp_table)
#else
#define nes_udp_table(...) (&udp_table)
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

/* Later kernels give reg_user_mr a DMA handle, for which we have no use. */
#ifdef NES_HAVE_REG_USER_MR_DMAH
#define NES_REG_USER_MR_OP(reg) reg##_dmah
#define NES_DEFINE_REG_USER_MR_DMAH(reg)                                   \
	static struct ib_mr *reg##_dmah(struct ib_pd *pd, u64 start,       \
					u64 length, u64 iova, int access,  \
					struct ib_dmah *dmah,              \
					struct ib_udata *udata)            \
	{                                                                  \
		return dmah ? ERR_PTR(-EOPNOTSUPP) :                       \
			      reg(pd, start, length, iova, access, udata); \
	}
#else
#define NES_REG_USER_MR_OP(reg) reg
#define NES_DEFINE_REG_USER_MR_DMAH(...)
#endif

#ifdef NES_HAVE_IB_UMEM_GET_VA
#define ib_umem_get ib_umem_get_va
#endif

/*
 * Later kernels raise port events unless the driver has this operation, but not
 * for a bond, and for only one of an interface's devices. So we raise our own.
 */
#ifdef NES_HAVE_REPORT_PORT_EVENT
struct ib_device;
struct net_device;

static inline void nes_ignore_port_event(struct ib_device *ibdev,
					 struct net_device *netdev,
					 unsigned long event)
{
}

#define NES_REPORT_PORT_EVENT_OP .report_port_event = nes_ignore_port_event,
#else
#define NES_REPORT_PORT_EVENT_OP
#endif

/* Before 6.2 a kobj_type's operations took a kobject that was not const. */
#ifdef NES_HAVE_KOBJ_CONST
#define NES_KOBJ_CONST const
#else
#define NES_KOBJ_CONST
#endif

/*
 * From 6.12.9 and 6.6.70, rdma_cm matches an iWARP port to the VLANs above its
 * netdev. No header shows that. Ubuntu takes stable fixes and keeps its version,
 * so assume that it has this one: if not, a bind fails, whereas the opposite
 * mistake would give a VLAN's address to the wrong device.
 */
#include <generated/utsrelease.h>
#include <linux/version.h>
#if LINUX_VERSION_MAJOR > 6 || LINUX_VERSION_PATCHLEVEL > 12 ||            \
	(LINUX_VERSION_PATCHLEVEL == 12 && LINUX_VERSION_SUBLEVEL >= 9) || \
	(LINUX_VERSION_PATCHLEVEL == 6 && LINUX_VERSION_SUBLEVEL >= 70) || \
	defined(UTS_UBUNTU_RELEASE_ABI)
#define NES_CMA_MATCHES_VLANS 1
#else
#define NES_CMA_MATCHES_VLANS 0
#endif

/*
 * Before 6.12 it was private to the core, and returned NULL for a netdev that is
 * unregistering. The port's query then failed, and with it the creation of any
 * network namespace.
 */
#ifdef NES_HAVE_IB_DEVICE_GET_NETDEV
#define NES_CORE_HIDES_DYING_NETDEV 0
#else
#define NES_CORE_HIDES_DYING_NETDEV 1
#define ib_device_get_netdev(ibdev, port)                                     \
	({                                                                    \
		struct ib_device *dev_ = (ibdev);                             \
		struct net_device *netdev_;                                   \
		u32 port_ = (port);                                           \
		if (dev_->ops.get_netdev) {                                   \
			netdev_ = dev_->ops.get_netdev(dev_, port_);          \
		} else {                                                      \
			spin_lock_irq(&dev_->port_data[port_].netdev_lock);   \
			netdev_ = rcu_dereference_protected(                  \
				dev_->port_data[port_].netdev, true);         \
			dev_hold(netdev_);                                    \
			spin_unlock_irq(&dev_->port_data[port_].netdev_lock); \
		}                                                             \
		netdev_;                                                      \
	})
#endif

#ifndef NES_HAVE_HRTIMER_SETUP
#include <linux/hrtimer.h>

static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*fn)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

#endif
