// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The NIC's timestamp of a received skb */
#include <net/busy_poll.h>

#include "port/rx/source.h"

struct nes_stamp_query {
	const struct skb_shared_hwtstamps *stamps;
	u32 napi_id;
	ktime_t time;
};

/* Only the NIC that received the skb can read its pointer. The NAPI tells which. */
static int nes_nic_read_stamp(struct net_device *netdev,
			      struct netdev_nested_priv *priv)
{
	struct nes_stamp_query *query = priv->data;
	const struct napi_struct *napi;

	if (!netdev->netdev_ops->ndo_get_tstamp)
		return 0;
	list_for_each_entry_rcu(napi, &netdev->napi_list, dev_list) {
		if (napi->napi_id == query->napi_id) {
			query->time = netdev_get_tstamp(netdev, query->stamps,
							false);
			return 1;
		}
	}
	return 0;
}

/* For a frame from nes_frame_from_skb(), under RCU. Returns 0 if it has none. */
ktime_t nes_skb_hw_time(const struct nes_port *port,
			const struct nes_frame *frame)
{
	struct nes_stamp_query query = {
		.stamps = &skb_shinfo(frame->skb)->hwtstamps,
		.napi_id = frame->meta.napi_id,
	};
	struct netdev_nested_priv priv = { .data = &query };

	if (!nes_skb_stamp_is_drivers(frame->skb))
		return query.stamps->hwtstamp;
	if (query.napi_id >= MIN_NAPI_ID &&
	    !nes_nic_read_stamp(port->netdev, &priv))
		netdev_walk_all_lower_dev_rcu(port->netdev, nes_nic_read_stamp,
					      &priv);
	return query.time;
}
