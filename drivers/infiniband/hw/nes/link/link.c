// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Links: tying a device to an interface, and following what happens to that */
#include <linux/hashtable.h>
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>

#include "link/link.h"
#include "port/xdp_mode.h"

DEFINE_MUTEX(nes_link_lock);

/*
 * The links in the order of their GUIDs, and hashed by netdev. Guarded by RTNL.
 * Unlike the core's tables, these have devices that are not yet registered.
 */
static LIST_HEAD(nes_links);
static DEFINE_HASHTABLE(nes_link_hash, 10);

/* The link may be shut already. */
static struct nes_link *nes_link_lookup(const struct net_device *netdev)
{
	struct nes_link *link;

	ASSERT_RTNL();

	hash_for_each_possible(nes_link_hash, link, hash_node,
			       (unsigned long)netdev)
		if (link->dev.port.netdev == netdev)
			return link;
	return NULL;
}

struct nes_link *nes_link_find(const struct net_device *netdev)
{
	struct nes_link *link = nes_link_lookup(netdev);

	return link && !link->dev.port.gone ? link : NULL;
}

static u64 nes_link_guid(const struct nes_link *link)
{
	return be64_to_cpu(link->dev.ibdev.node_guid);
}

/*
 * Programs find a device again by its GUID. VLAN interfaces share a MAC, and
 * Soft-RoCE has the usual EUI-64, so the first free serial number replaces its
 * ff:fe.
 */
static __be64 nes_choose_guid(const u8 *mac)
{
	const u64 serial_1 = BIT_ULL(24);
	u64 guid = (u64)get_unaligned_be24(mac) << 40 | serial_1 |
		   get_unaligned_be24(mac + 3);
	struct nes_link *link;

	list_for_each_entry(link, &nes_links, node)
		if (nes_link_guid(link) == guid)
			guid += serial_1;
	return cpu_to_be64(guid);
}

static void nes_link_insert(struct nes_link *link)
{
	struct nes_link *next;

	list_for_each_entry(next, &nes_links, node)
		if (nes_link_guid(next) > nes_link_guid(link))
			break;
	/* With no greater GUID, this is the list's head. */
	list_add_tail(&link->node, &next->node);
	hash_add(nes_link_hash, &link->hash_node,
		 (unsigned long)link->dev.port.netdev);
}

static int nes_link_check(const struct net_device *netdev)
{
	/* The RDMA device has no name yet, so the messages name the netdev. */
	if (netdev->reg_state != NETREG_REGISTERED) {
		netdev_dbg(netdev, "the interface is being removed\n");
		return -ENODEV;
	}
	if ((netdev->type != ARPHRD_ETHER && netdev->type != ARPHRD_LOOPBACK) ||
	    netdev->addr_len != ETH_ALEN) {
		netdev_dbg(netdev, "the interface is not Ethernet\n");
		return -EPROTONOSUPPORT;
	}
	if (nes_link_lookup(netdev)) {
		netdev_dbg(netdev, "the interface has a nes link already\n");
		return -EEXIST;
	}
	return 0;
}

static int nes_link_show_name(struct nes_link *link)
{
	struct net_device *netdev = link->dev.port.netdev;

	strscpy(link->dev.ibdev.iw_ifname, netdev->name,
		sizeof(link->dev.ibdev.iw_ifname));
	return link->parent ? nes_parent_show_netdev(link->parent, netdev) : 0;
}

static void nes_link_shut(struct nes_link *link)
{
	nes_port_shut(&link->dev.port);
	if (link->parent)
		nes_parent_hide_netdev(link->parent);
}

/* Tie the device to its interface. If this fails, the caller frees the device. */
int nes_link_claim(struct nes_link *link)
{
	struct net_device *netdev = link->dev.port.netdev;
	int err;

	lockdep_assert_held(&nes_link_lock);

	if (!link->dev.ibdev.dev.parent) {
		struct nes_parent *parent = nes_parent_create(netdev);

		if (IS_ERR(parent))
			return PTR_ERR(parent);
		link->parent = parent;
		link->dev.ibdev.dev.parent = &parent->dev;
	}

	rtnl_lock();
	err = nes_link_check(netdev);
	if (!err) {
		nes_port_refresh(&link->dev.port);
		if (!link->dev.ibdev.node_guid)
			link->dev.ibdev.node_guid =
				nes_choose_guid(link->dev.port.mac);
		nes_link_insert(link);
		err = nes_link_show_name(link) ?: nes_cm_add(link);
	}
	if (!err)
		err = nes_port_start(&link->dev.port);
	rtnl_unlock();
	return err;
}

/* Undo as much of nes_link_claim() as was done. */
static void nes_link_forget(struct nes_link *link)
{
	rtnl_lock();
	nes_link_shut(link);
	list_del(&link->node);
	hash_del(&link->hash_node);
	rtnl_unlock();

	nes_cm_remove(link);
	if (link->parent) {
		link->dev.ibdev.dev.parent = NULL;
		nes_parent_destroy(link->parent);
	}
}

/* Every object is gone; or registration failed, and there never was one. */
static void nes_dealloc_driver(struct ib_device *ibdev)
{
	struct nes_link *link = to_nes_link(ibdev);

	link->remover = current;
	nes_link_forget(link);
	nes_gids_release(&link->gids);
	nes_dev_release(&link->dev);
}

static const struct ib_device_ops nes_link_device_ops = {
	.dealloc_driver = nes_dealloc_driver,
	.device_group = &nes_attr_group,
};

/* Give the result to nes_link_add(). */
struct nes_link *nes_link_alloc(struct net_device *netdev,
				const struct nes_port_ops *ops, void *ops_data)
{
	struct nes_link *link = ib_alloc_device(nes_link, dev.ibdev);
	struct ib_device *ibdev;

	if (!link)
		return NULL;
	ibdev = &link->dev.ibdev;
	if (nes_dev_init(&link->dev, netdev, ops, ops_data)) {
		ib_dealloc_device(ibdev);
		return NULL;
	}
	INIT_LIST_HEAD(&link->node);
	nes_gids_init(&link->gids);
	ib_set_device_ops(ibdev, &nes_link_device_ops);
	ib_set_device_ops(ibdev, &nes_gid_ops);
	ib_set_device_ops(ibdev, &nes_stats_ops);
	ib_set_device_ops(ibdev, &nes_iwarp_ops);
	return link;
}

/* Does nothing while the device is not registered, or is on its way out. */
static void nes_link_report(struct nes_link *link, unsigned int changes)
{
	ASSERT_RTNL();

	if (!ib_device_try_get(&link->dev.ibdev))
		return;
	if (link->dev.port.gone && !link->moving)
		ib_unregister_device_queued(&link->dev.ibdev);
	if (changes & NES_PORT_STATE)
		nes_dev_raise(&link->dev, link->dev.port.active ?
						  IB_EVENT_PORT_ACTIVE :
						  IB_EVENT_PORT_ERR);
	if (changes & NES_PORT_MAC) {
		/* The old link-local address, which was GID 1, may need an entry. */
		schedule_work(&link->gids.work);
		/* The core consumes GID_CHANGE, so programs get LID_CHANGE. */
		nes_dev_raise(&link->dev, IB_EVENT_GID_CHANGE);
		nes_dev_raise(&link->dev, IB_EVENT_LID_CHANGE);
	}
	ib_device_put(&link->dev.ibdev);
}

/*
 * Register a claimed device, or free it and fail. It may be removed again at any
 * time, even before this returns.
 */
int nes_link_register(struct nes_link *link, const char *name)
{
	struct ib_device *ibdev = &link->dev.ibdev;
	int err;

	nes_gids_refresh(link);
	get_device(&ibdev->dev);
	err = ib_device_set_netdev(ibdev, link->dev.port.netdev, 1);
	/* With no DMA device, pinned pages are left for us to map. */
	if (!err)
		err = ib_register_device(ibdev, name, NULL);
	if (err) {
		ib_dealloc_device(ibdev);
	} else if (ib_device_try_get(ibdev)) {
		/* The notifiers leave a device alone until it is registered. */
		nes_gids_refresh(link);
		rtnl_lock();
		nes_link_report(link, 0);
		rtnl_unlock();
		ib_device_put(ibdev);
	}
	put_device(&ibdev->dev);
	return err;
}

/* Claim and register a device from nes_link_alloc(), or free it and fail. */
int nes_link_add(struct nes_link *link, const char *name)
{
	int err;

	mutex_lock(&nes_link_lock);
	err = nes_link_claim(link);
	if (err)
		ib_dealloc_device(&link->dev.ibdev);
	else
		err = nes_link_register(link, name);
	mutex_unlock(&nes_link_lock);
	return err;
}

static int nes_link_add_card(struct device *parent, struct net_device *netdev,
			     const struct nes_port_ops *ops, void *ops_data)
{
	struct nes_link *link = nes_link_alloc(netdev, ops, ops_data);

	if (!link)
		return -ENOMEM;
	link->dev.ibdev.dev.parent = parent;
	return nes_link_add(link, "nes%d");
}

/* A move to another namespace may have replaced the link that was added. */
static void nes_link_delete_card(const void *ops_data)
{
	struct ib_device *ibdev = NULL;
	struct nes_link *link;

	mutex_lock(&nes_link_lock);
	rtnl_lock();
	list_for_each_entry(link, &nes_links, node) {
		if (link->dev.port.ops_data == ops_data) {
			ibdev = &link->dev.ibdev;
			get_device(&ibdev->dev);
			break;
		}
	}
	rtnl_unlock();

	if (ibdev) {
		ib_unregister_device(ibdev);
		put_device(&ibdev->dev);
	}
	mutex_unlock(&nes_link_lock);
}

const struct nes_card_client nes_link_card_client = {
	.add = nes_link_add_card,
	.remove = nes_link_delete_card,
};

static int nes_link_refresh_features(struct net_device *netdev,
				     struct netdev_nested_priv *priv)
{
	struct nes_link *link = nes_link_find(netdev);

	if (link) {
		nes_port_refresh_features(&link->dev.port);
		nes_cm_refresh(link);
	}
	return 0;
}

/* A link depends on the netdevs below its own, so refresh all above @netdev. */
static void nes_links_refresh_from(struct net_device *netdev)
{
	struct netdev_nested_priv priv = {};

	nes_link_refresh_features(netdev, NULL);
	/* RTNL is enough for this walk. */
	netdev_walk_all_upper_dev_rcu(netdev, nes_link_refresh_features, &priv);
}

static void nes_link_event(struct nes_link *link, unsigned long event)
{
	switch (event) {
	case NETDEV_UP:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
	case NETDEV_CHANGEADDR:
	case NETDEV_CHANGEMTU:
		nes_link_report(link, nes_port_refresh(&link->dev.port));
		break;
	case NETDEV_CHANGENAME:
		if (nes_link_show_name(link))
			netdev_warn(link->dev.port.netdev,
				    "nes cannot show the new name in sysfs\n");
		break;
	case NETDEV_UNREGISTER:
		/* A move to another namespace comes here too. */
		nes_link_shut(link);
		nes_link_report(link, 0);
		break;
	default:
		return;
	}
	nes_cm_refresh(link);
}

/*
 * From Linux 6.15, any event but NETDEV_UNREGISTER may come with the instance lock
 * of this netdev, or of one below it, held. dev_set_promiscuity(), ethtool's
 * operations and many others take that lock, so only NETDEV_UNREGISTER may change
 * a netdev. Each event visits only the links that it can affect.
 */
static int nes_netdev_event(struct notifier_block *block, unsigned long event,
			    void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct netdev_notifier_changeupper_info *stacking = info;
	struct nes_link *link = nes_link_find(netdev);

	if (link && event == NETDEV_PRE_TYPE_CHANGE)
		return notifier_from_errno(-EBUSY);
	if (event == NETDEV_FEAT_CHANGE || event == NETDEV_XDP_FEAT_CHANGE) {
		struct net_device *peer = nes_peer_of(netdev);

		nes_links_refresh_from(netdev);
		if (peer)
			nes_links_refresh_from(peer);
	} else if (event == NETDEV_BONDING_FAILOVER) {
		nes_links_refresh_from(netdev);
	} else if (event == NETDEV_CHANGEUPPER) {
		nes_link_refresh_features(netdev, NULL);
		nes_links_refresh_from(stacking->upper_dev);
	} else if (event == NETDEV_CHANGEMTU && netif_is_lag_master(netdev)) {
		struct netdev_nested_priv priv = {};

		/* Its ports' links join on it, and it may have lost its IP state. */
		netdev_walk_all_lower_dev(netdev, nes_link_refresh_features,
					  &priv);
	}
	if (link)
		nes_link_event(link, event);

	switch (event) {
	case NETDEV_REGISTER:
	case NETDEV_UNREGISTER:
	case NETDEV_CHANGEADDR:
		nes_cm_netdev_changed(netdev);
		break;
	case NETDEV_UP:
	case NETDEV_CHANGENAME:
	case NETDEV_CHANGEUPPER:
	case NETDEV_BONDING_FAILOVER:
		nes_cm_netdev_changed(NULL);
		break;
	}
	return NOTIFY_DONE;
}

struct notifier_block nes_netdev_notifier = {
	.notifier_call = nes_netdev_event,
	/* After IPv4 and IPv6, whose state the joins follow */
	.priority = -1,
};
