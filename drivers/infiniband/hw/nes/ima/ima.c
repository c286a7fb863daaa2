// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The NE020's auxiliary driver, and the groups on its IMA receive queues.
 *
 * A frame from a shared queue passes through the same steering as one from the
 * card's netdev, so a group that the card cannot take needs nothing done. One
 * from a lender's queue reaches that lender alone, so the card must be told when
 * to make the netdev a copy for others.
 */
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <net/tcx.h>

#include "ima/ima.h"
#include "port/filter.h"
#include "port/tx/engine.h"

/* Does anything other than our own hook see frames at the netdev's ingress? */
static bool nes_ingress_is_watched(struct net_device *netdev)
{
	const struct nf_hook_entries *hooks =
		rcu_dereference(netdev->nf_hooks_ingress);

#ifdef CONFIG_NET_CLS_ACT
	if (rcu_access_pointer(netdev->tcx_ingress))
		return true;
#endif
	return dev_nit_active(netdev) || rcu_access_pointer(netdev->xdp_prog) ||
	       !hooks || hooks->num_hook_entries > 1;
}

/* Taps, generic XDP, tc and nftables come before the rules, and need an skb. */
static bool nes_ne020_takes_buffers(void *context)
{
	struct nes_port *port = context;

	return !READ_ONCE(port->gone) && READ_ONCE(port->ingress.dev) &&
	       !nes_ingress_is_watched(port->netdev);
}

static bool nes_ne020_receive(void *context, const u8 *data, u32 len,
			      bool checksum, u32 napi_id)
{
	struct nes_frame frame __uninitialized;
	struct nes_port *port = context;

	nes_frame_from_buffer(&frame, data, len);
	frame.meta.csum = checksum ? NES_CSUM_L4_VERIFIED : NES_CSUM_UNKNOWN;
	frame.meta.napi_id = napi_id;
	if (nes_port_receive(port, &frame))
		return true;
	/* It skips the ingress hook, and may be a query for its group. */
	nes_join_hear(port, &frame);
	return false;
}

static const struct ne020_client nes_ne020_client = {
	.takes_buffers = nes_ne020_takes_buffers,
	.receive = nes_ne020_receive,
};

/* 224.0.0.x has these MACs, and the host's IGMP needs some of those groups. */
static bool nes_mac_is_link_local(const u8 *mac)
{
	return !mac[3] && !mac[4];
}

/*
 * Count the netdev's references to @mac that direct attaches hold. The card copies
 * the MAC's frames to the netdev only while it has more; 0 means always. It also
 * does under a wider filter. @closing is a filter that no longer counts.
 */
static u32 nes_ne020_references(struct nes_port *port, const u8 *mac,
				const struct nes_filter *closing)
{
	bool takes_all = false, joined = false;
	const struct nes_filter *filter;
	u32 listed = 0;

	if (port->host_copy || nes_mac_is_link_local(mac))
		return 0;
	list_for_each_entry(filter, &port->filters, node) {
		if (filter == closing ||
		    !ether_addr_equal_unaligned(filter->mac, mac))
			continue;
		if (!filter->direct || filter->shares)
			return 0;
		if (filter->group->kind == NES_GROUP_MAC) {
			/* The card's hash sends it only the MAC's IPv4 frames. */
			if (nes_ne020_lender_of(filter->sender)->card.hashed)
				return 0;
			takes_all = true;
		}
		listed += !!(filter->held & NES_FILTER_MAC);
		joined |= filter->group->kind != NES_GROUP_MAC;
	}
	/* Any more are for other IP groups, which a rule for the MAC takes too. */
	return takes_all ? U32_MAX : listed + joined;
}

static void nes_ne020_share(struct nes_port *port, const u8 *mac,
			    const struct nes_filter *closing)
{
	struct ne020_ima *ima = port->ops_data;

	if (ima->ops->is_direct(ima, mac))
		ima->ops->share(ima, mac,
				nes_ne020_references(port, mac, closing));
}

static bool nes_ne020_join_direct(struct nes_port *port,
				  const struct nes_filter *filter)
{
	struct nes_lender *lender = nes_ne020_lender_of(filter->sender);
	struct ne020_ima *ima = port->ops_data;

	if (!lender || !READ_ONCE(port->direct_receive))
		return false;
	lender->add_group(lender, filter->group);
	if (!ima->ops->join_direct(ima, filter->mac, lender->queue,
				   &lender->card))
		return true;
	lender->del_group(lender, filter->group);
	return false;
}

static void nes_ne020_open_filter(struct nes_port *port,
				  struct nes_filter *filter)
{
	struct nes_sender *sender = filter->sender;
	struct ne020_ima *ima = port->ops_data;

	if (list_is_singular(&port->filters))
		ima->ops->listen(ima, &nes_ne020_client, port);
	if (filter->group && sender && sender->hw) {
		filter->direct = nes_ne020_join_direct(port, filter);
		filter->offloaded = filter->direct ||
				    !ima->ops->join(ima, filter->mac,
						    nes_ne020_queue_of(sender));
		WRITE_ONCE(sender->offloaded_groups,
			   sender->offloaded_groups + filter->offloaded);
	}
	nes_ne020_share(port, filter->mac, NULL);
}

static void nes_ne020_close_filter(struct nes_port *port,
				   struct nes_filter *filter)
{
	struct nes_sender *sender = filter->sender;
	struct ne020_ima *ima = port->ops_data;

	if (filter->direct) {
		struct nes_lender *lender = nes_ne020_lender_of(sender);

		ima->ops->leave_direct(ima, filter->mac, lender->queue);
		lender->del_group(lender, filter->group);
	} else if (filter->offloaded) {
		ima->ops->leave(ima, filter->mac);
	}
	if (filter->offloaded)
		WRITE_ONCE(sender->offloaded_groups,
			   sender->offloaded_groups - 1);
	nes_ne020_share(port, filter->mac, filter);
	/* nes_port_release() waits out the callbacks. */
	if (list_is_singular(&port->filters))
		ima->ops->listen(ima, NULL, NULL);
}

static void nes_ne020_refresh_filters(struct nes_port *port)
{
	const struct nes_filter *filter;

	list_for_each_entry(filter, &port->filters, node)
		if (filter->direct)
			nes_ne020_share(port, filter->mac, NULL);
}

static const struct nes_port_ops nes_ne020_ops = {
	.board = "NE020",
	.engine = &nes_ne020_engine,
	.attach = nes_ne020_attach,
	.detach = nes_ne020_detach,
	.drain = nes_ne020_drain,
	.stop = nes_ne020_stop,
	.offer_rq = nes_direct_create,
	.open_filter = nes_ne020_open_filter,
	.close_filter = nes_ne020_close_filter,
	.refresh_filters = nes_ne020_refresh_filters,
};

static const struct nes_card_client *nes_ima_client;

static int nes_ne020_probe(struct auxiliary_device *adev,
			   const struct auxiliary_device_id *id)
{
	struct ne020_ima *ima = container_of(adev, struct ne020_ima, adev);

	return nes_ima_client->add(adev->dev.parent, ima->netdev,
				   &nes_ne020_ops, ima);
}

static void nes_ne020_remove(struct auxiliary_device *adev)
{
	nes_ima_client->remove(container_of(adev, struct ne020_ima, adev));
}

static const struct auxiliary_device_id nes_ne020_ids[] = {
	{ .name = NE020_IMA_ID }, {}
};
MODULE_DEVICE_TABLE(auxiliary, nes_ne020_ids);

static struct auxiliary_driver nes_ne020_driver = {
	.name = "ne020",
	.id_table = nes_ne020_ids,
	.probe = nes_ne020_probe,
	.remove = nes_ne020_remove,
};

int nes_ima_register(const struct nes_card_client *client)
{
	nes_ima_client = client;
	return auxiliary_driver_register(&nes_ne020_driver);
}

void nes_ima_unregister(void)
{
	auxiliary_driver_unregister(&nes_ne020_driver);
}
