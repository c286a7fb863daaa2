/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Steering a frame to its QPs. All of this runs in a bottom half, under RCU. */
#ifndef NES_RECEIVE_H
#define NES_RECEIVE_H

#include <linux/etherdevice.h>

#include "steer.h"

void nes_receive_outgoing(struct nes_table *table, struct sk_buff *skb);
void nes_receive_own(struct nes_table *table, const struct nes_qp *sender,
		     const u8 *data, u32 len);

/* Could a rule want this frame? Every frame on the interface pays for this. */
static __always_inline bool nes_receive_screen(const struct nes_table *table,
					       const struct sk_buff *skb)
{
	/* However short the frame is, skb_shared_info follows it. */
	return likely(skb_mac_header_was_set(skb)) &&
	       nes_table_may_want(table, skb_mac_header(skb));
}

bool nes_receive_screened(struct nes_table *table, struct sk_buff *skb);

#endif
