/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_DEVICE_H
#define NES_DEVICE_H

#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "caps.h"
#include "port.h"
#include "stats.h"
#include "steer.h"

struct nes_dev {
	struct ib_device ibdev;
	struct nes_port port;
	/* In the list of links; guarded by RTNL */
	struct list_head link_node;
	/* rdma_cm may find it by its interface's addresses. */
	bool rdma_cm;

	/* By key; read under RCU */
	struct xarray mrs;
	u32 next_key;

	/* Guards changes to what follows */
	struct mutex lock;
	struct nes_table table;
	u32 groups;
	u32 flows;
	struct xarray qps;
	u32 next_qpn;
	/* The counts of the QPs that are gone */
	u64 retired[NES_COUNTER_COUNT];
};

/* The core allocates it in one piece, and larger ones fail on a busy host. */
static_assert(sizeof(struct nes_dev) <= PAGE_SIZE << PAGE_ALLOC_COSTLY_ORDER);

static inline struct nes_dev *to_nes_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct nes_dev, ibdev);
}

/* device.c */
struct nes_dev *nes_dev_alloc(struct net_device *netdev,
			      const struct nes_port_ops *ops, void *ops_data);

/* link.c */
extern struct notifier_block nes_netdev_notifier;
int nes_link_add(struct nes_dev *dev, const char *name);
void nes_link_forget(struct nes_dev *dev);
int nes_newlink(const char *name, struct net_device *netdev);

/* query.c, iwarp.c, methods.c */
extern const struct ib_device_ops nes_query_ops;
extern const struct ib_device_ops nes_iwarp_ops;
extern const struct uapi_definition nes_uapi[];

#endif
