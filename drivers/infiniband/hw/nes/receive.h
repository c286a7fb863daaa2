/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Steering a frame to its QPs. All of this runs in a bottom half, under RCU. */
#ifndef NES_RECEIVE_H
#define NES_RECEIVE_H

#include <linux/etherdevice.h>

#include "steer.h"

void nes_receive_outgoing(struct nes_table *table, struct sk_buff *skb);
void nes_receive_own(struct nes_table *table, const struct nes_qp *sender,
		     const u8 *data, u32 len);

bool nes_receive_matched(struct nes_table *table, struct sk_buff *skb,
			 struct nes_match *match);

/*
 * Could a rule want this frame? With groups alone its first six bytes tell, and
 * @match is then the only one that it has.
 */
static __always_inline bool nes_receive_wanted(const struct nes_table *table,
					       const struct sk_buff *skb,
					       struct nes_match **match)
{
	*match = NULL;
	if (unlikely(!skb_mac_header_was_set(skb)))
		return false;
	if (READ_ONCE(table->flows))
		return true;
	/* However short the frame is, skb_shared_info follows it. */
	*match = nes_table_lookup_mac(table, skb_mac_header(skb));
	return *match;
}

/*
 * A frame from the wire, as eth_type_trans() leaves it. Returns true if it is
 * taken from the host. Either way the skb is unchanged, and the caller's.
 */
static __always_inline bool nes_receive(struct nes_table *table,
					struct sk_buff *skb)
{
	struct nes_match *match;

	return nes_receive_wanted(table, skb, &match) &&
	       nes_receive_matched(table, skb, match);
}

#endif
