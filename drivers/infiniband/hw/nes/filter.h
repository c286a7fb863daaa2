/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one rule needs opened on a netdev, so that its frames arrive at all */
#ifndef NES_FILTER_H
#define NES_FILTER_H

#include <linux/netdevice.h>

#include "gid.h"

enum nes_filter_need {
	NES_FILTER_MAC = BIT(0),
	NES_FILTER_VLAN = BIT(1),
	NES_FILTER_ALLMULTI = BIT(2),
	NES_FILTER_PROMISC = BIT(3),
	/* Join by IGMP or MLD */
	NES_FILTER_JOIN = BIT(4),
	/* The host's own frames too; the port sees to this one */
	NES_FILTER_OUTGOING = BIT(5),
};

struct nes_filter {
	u8 needs;
	u8 mac[ETH_ALEN];
	u16 vid;
	/* Set if the rule comes from an attach */
	const struct nes_group *group;

	/* Guarded by RTNL */
	struct list_head node;
	/* The needs for which the netdev holds a count of ours */
	u8 held;
	/* The port's own hardware has taken it on. */
	bool offloaded;
	/* Where the group was joined; counted */
	union {
		struct in_device *in_dev;
		struct inet6_dev *in6_dev;
	};
};

int nes_filter_open(struct nes_filter *filter, struct net_device *netdev);
void nes_filter_renew(struct nes_filter *filter, struct net_device *netdev);
void nes_filter_close(struct nes_filter *filter, struct net_device *netdev);

#endif
