// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Kbuild compiles this once for each PROBE_X, and defines NES_HAVE_X for
 * compat.h if that works. Version numbers would mislead: stable and vendor
 * kernels take changes from later ones.
 */

#ifdef CONTROL
#include <linux/cacheinfo.h>
#include <net/xdp.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#endif

#ifdef PROBE_CPU_DCACHE_IS_ALIASING
#include <linux/cacheinfo.h>
#ifndef cpu_dcache_is_aliasing
typeof(cpu_dcache_is_aliasing) probe;
#endif
#endif

#ifdef PROBE_XDP_FEAT_CHANGE
#include <linux/netdevice.h>
static_assert(NETDEV_XDP_FEAT_CHANGE);
#endif

#ifdef PROBE_XDP_RXQ_NAPI_ID
#include <net/xdp.h>
static_assert(sizeof_field(struct xdp_rxq_info, napi_id));
#endif

#ifdef PROBE_RX_QUEUE_NAPI
#include <net/netdev_rx_queue.h>
static_assert(sizeof_field(struct netdev_rx_queue, napi));
#endif

#ifdef PROBE_SYSTEM_BH_WQ
#include <linux/workqueue.h>
typeof(system_bh_wq) probe;
#endif

#ifdef PROBE_BTF_KFUNCS_START
#include <linux/btf_ids.h>
#ifndef BTF_KFUNCS_START
#error
#endif
#endif

#ifdef PROBE_NETDEV_LOCK_H
#include <net/netdev_lock.h>
typeof(netdev_lock_ops) probe;
#endif

#ifdef PROBE_SET_RX_MODE_ASYNC
#include <linux/netdevice.h>
static_assert(sizeof_field(const struct net_device_ops, ndo_set_rx_mode_async));
#endif

#ifdef PROBE_NETNS_UDP_TABLE
#include <net/net_namespace.h>
static_assert(sizeof_field(struct netns_ipv4, udp_table));
#endif

#ifdef PROBE_HRTIMER_SETUP
#include <linux/hrtimer.h>
typeof(hrtimer_setup) probe;
#endif

#ifdef PROBE_IB_UMEM_GET_VA
#include <rdma/ib_umem.h>
typeof(ib_umem_get_va) probe;
#endif

#ifdef PROBE_REG_USER_MR_DMAH
#include <rdma/ib_verbs.h>
struct ib_mr *probe(struct ib_pd *pd, u64 start, u64 length, u64 iova,
		    int access, struct ib_dmah *dmah, struct ib_udata *udata);
static_assert(__same_type(((const struct ib_device_ops *)0)->reg_user_mr,
			  &probe));
#endif

#ifdef PROBE_REPORT_PORT_EVENT
#include <rdma/ib_verbs.h>
static_assert(sizeof_field(const struct ib_device_ops, report_port_event));
#endif

#ifdef PROBE_KOBJ_CONST
#include <linux/kobject.h>
const struct kobj_ns_type_operations *probe(const struct kobject *kobj);
static_assert(__same_type(((const struct kobj_type *)0)->child_ns_type,
			  &probe));
#endif

#ifdef PROBE_IB_DEVICE_GET_NETDEV
#include <rdma/ib_verbs.h>
typeof(ib_device_get_netdev) probe;
#endif

#ifdef PROBE_KF_TRUSTED_ARGS
#include <linux/btf.h>
static_assert(KF_TRUSTED_ARGS);
#endif
