/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Steering a frame to its QPs. All of this runs in a bottom half, under RCU. */
#ifndef NES_RECEIVE_H
#define NES_RECEIVE_H

#include <linux/etherdevice.h>

#include "steer.h"

bool nes_receive_matched(struct nes_table *table, struct sk_buff *skb,
			 struct nes_match *match);
void nes_receive_outgoing(struct nes_table *table, struct sk_buff *skb);
void nes_receive_own(struct nes_table *table, const struct nes_qp *sender,
		     const u8 *data, u32 len);

/*
 * A frame from the wire, as eth_type_trans() leaves it. Returns true if it is
 * taken from the host. Either way the skb is unchanged, and the caller's.
 */
static __always_inline bool nes_receive(struct nes_table *table,
					struct sk_buff *skb)
{
	struct nes_match *match = NULL;
	union nes_key key;

	/* What a local socket loops back, or tc redirects, may have no header. */
	if (unlikely(skb->pkt_type == PACKET_LOOPBACK ||
		     skb_mac_offset(skb) > -ETH_HLEN))
		return false;

	/* With groups alone, the first six bytes tell whether it concerns us. */
	if (!READ_ONCE(table->flows)) {
		if (!is_multicast_ether_addr(skb_mac_header(skb)))
			return false;
		key.words[0] = get_unaligned((u64 *)skb_mac_header(skb));
		match = nes_table_lookup(table, &table->by_mac, &key);
		if (!match)
			return false;
	}
	return nes_receive_matched(table, skb, match);
}

#endif
