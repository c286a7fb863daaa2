// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The stack counts the users of each address, VLAN, mode and membership, so each
 * filter simply takes its own counts. All of this runs under RTNL.
 */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/igmp.h>
#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "filter.h"

static bool nes_ipv4_joined(struct in_device *in_dev, __be32 group)
{
	struct ip_mc_list *member = rtnl_dereference(in_dev->mc_list);

	while (member && member->multiaddr != group)
		member = rtnl_dereference(member->next_rcu);
	return member;
}

/* A socket could hold only igmp_max_memberships groups, so we use none. */
static int nes_join_ipv4(struct nes_filter *filter, struct net_device *netdev)
{
	struct in_device *in_dev = __in_dev_get_rtnl(netdev);
	__be32 group = filter->group->ip.s6_addr32[3];

	if (!in_dev)
		return -EAFNOSUPPORT;
	/* This reports nothing, not even a lack of memory. */
	ip_mc_inc_group(in_dev, group);
	if (!nes_ipv4_joined(in_dev, group))
		return -ENOMEM;
	in_dev_hold(in_dev);
	filter->in_dev = in_dev;
	return 0;
}

static int nes_join_ipv6(struct nes_filter *filter, struct net_device *netdev)
{
#if IS_REACHABLE(CONFIG_IPV6)
	struct inet6_dev *in6_dev = in6_dev_get(netdev);
	int err;

	if (!in6_dev)
		return -EAFNOSUPPORT;
	err = ipv6_dev_mc_inc(netdev, &filter->group->ip);
	if (err)
		in6_dev_put(in6_dev);
	else
		filter->in6_dev = in6_dev;
	return err;
#else
	return -EAFNOSUPPORT;
#endif
}

/*
 * A tiny MTU makes the stack discard an interface's IP state, memberships and
 * all. To leave the group after that would take away someone else's.
 */
static bool nes_join_stands(const struct nes_filter *filter,
			    struct net_device *netdev)
{
	if (filter->group->kind == NES_GROUP_IPV4)
		return filter->in_dev == __in_dev_get_rtnl(netdev);
	return filter->in6_dev == rtnl_dereference(netdev->ip6_ptr);
}

static void nes_leave(struct nes_filter *filter, struct net_device *netdev)
{
	const struct in6_addr *ip = &filter->group->ip;
	bool stands = nes_join_stands(filter, netdev);

	if (filter->group->kind == NES_GROUP_IPV4) {
		if (stands)
			ip_mc_dec_group(filter->in_dev, ip->s6_addr32[3]);
		in_dev_put(filter->in_dev);
		return;
	}
#if IS_REACHABLE(CONFIG_IPV6)
	if (stands)
		ipv6_dev_mc_dec(netdev, ip);
	in6_dev_put(filter->in6_dev);
#endif
}

static int nes_filter_take(struct nes_filter *filter, struct net_device *netdev,
			   enum nes_filter_need need)
{
	switch (need) {
	case NES_FILTER_MAC:
		if (is_multicast_ether_addr(filter->mac))
			return dev_mc_add(netdev, filter->mac);
		return dev_uc_add(netdev, filter->mac);
	case NES_FILTER_VLAN:
		return vlan_vid_add(netdev, htons(ETH_P_8021Q), filter->vid);
	case NES_FILTER_ALLMULTI:
		return dev_set_allmulti(netdev, 1);
	case NES_FILTER_PROMISC:
		return dev_set_promiscuity(netdev, 1);
	case NES_FILTER_JOIN:
		if (filter->group->kind == NES_GROUP_IPV4)
			return nes_join_ipv4(filter, netdev);
		return nes_join_ipv6(filter, netdev);
	default:
		return 0;
	}
}

static void nes_filter_give(struct nes_filter *filter,
			    struct net_device *netdev,
			    enum nes_filter_need need)
{
	if (!(filter->held & need))
		return;
	filter->held &= ~need;

	switch (need) {
	case NES_FILTER_MAC:
		if (is_multicast_ether_addr(filter->mac))
			dev_mc_del(netdev, filter->mac);
		else
			dev_uc_del(netdev, filter->mac);
		break;
	case NES_FILTER_VLAN:
		vlan_vid_del(netdev, htons(ETH_P_8021Q), filter->vid);
		break;
	case NES_FILTER_ALLMULTI:
		dev_set_allmulti(netdev, -1);
		break;
	case NES_FILTER_PROMISC:
		dev_set_promiscuity(netdev, -1);
		break;
	case NES_FILTER_JOIN:
		nes_leave(filter, netdev);
		break;
	default:
		break;
	}
}

static int nes_filter_take_missing(struct nes_filter *filter,
				   struct net_device *netdev)
{
	unsigned long missing = filter->needs & ~filter->held;
	unsigned int bit;
	int err;

	/* Listing its own address would make a simple NIC promiscuous. */
	if (ether_addr_equal_unaligned(filter->mac, netdev->dev_addr))
		missing &= ~NES_FILTER_MAC;

	for_each_set_bit(bit, &missing, BITS_PER_BYTE) {
		err = nes_filter_take(filter, netdev, BIT(bit));
		if (err)
			return err;
		filter->held |= BIT(bit);
	}
	return 0;
}

int nes_filter_open(struct nes_filter *filter, struct net_device *netdev)
{
	int err = nes_filter_take_missing(filter, netdev);

	if (err)
		nes_filter_close(filter, netdev);
	return err;
}

/* After a change of MAC or MTU. What fails is tried again at the next change. */
void nes_filter_renew(struct nes_filter *filter, struct net_device *netdev)
{
	if (filter->held & NES_FILTER_JOIN && !nes_join_stands(filter, netdev))
		nes_filter_give(filter, netdev, NES_FILTER_JOIN);
	nes_filter_take_missing(filter, netdev);
}

void nes_filter_close(struct nes_filter *filter, struct net_device *netdev)
{
	while (filter->held)
		nes_filter_give(filter, netdev, BIT(__fls(filter->held)));
}
