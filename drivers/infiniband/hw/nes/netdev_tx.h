/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_NETDEV_TX_H
#define NES_NETDEV_TX_H

#include "netdev_skb.h"
#include "port.h"

/* Frames that are built and that the interface has yet to take, oldest first */
struct nes_netdev_tx {
	u32 count;
	/* How many of them local listeners have seen */
	u32 shown;
	/* On a busy VLAN, a clone of the last frame that it took, and a time */
	struct sk_buff *marker;
	u64 wait_until;
	struct nes_skb_pages pages;
	struct sk_buff *skbs[NES_SEND_WINDOW];
};

extern const struct nes_send_engine nes_netdev_engine;

int nes_netdev_copy(struct nes_qp *qp, const struct nes_send *send,
		    struct sk_buff **result);
u32 nes_netdev_push(struct nes_qp *qp);

#endif
