// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The send engine for any interface: copy each frame into an skb of its own, and
 * hand the driver a batch under one hold of its lock, past the qdisc.
 *
 * No skb is reused and no user page is lent. A driver may keep either for as
 * long as it likes, and many cannot take a shared skb.
 */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>

#include "checksum.h"
#include "device.h"
#include "netdev_rx.h"
#include "netdev_vlan.h"
#include "qp.h"
#include "receive.h"

/* The frame as a linear skb, also for other engines. It fails as queue does. */
int nes_netdev_copy(struct nes_qp *qp, const struct nes_send *send,
		    struct sk_buff **result)
{
	struct net_device *netdev = qp->port->netdev;
	struct sk_buff *skb;
	u32 at, i;

	skb = nes_skb_alloc(&qp->sq.tx.pages, nes_skb_room(netdev), send->len);
	if (unlikely(!skb))
		return -EAGAIN;
	for (at = 0, i = 0; i < send->count; at += send->segs[i++].iov_len)
		if (likely(send->segs[i].iov_len))
			memcpy(skb->data + at, send->segs[i].iov_base,
			       send->segs[i].iov_len);

	/* From here on only the copy is read. */
	nes_skb_label(skb, netdev);
	if (unlikely(send->needs_tag && !eth_type_vlan(skb->protocol))) {
		consume_skb(skb);
		return -EMSGSIZE;
	}
	if (send->flags & NES_WQE_IP_CSUM)
		nes_checksum_fill(skb->data, skb->len);
	*result = skb;
	return 0;
}

static int nes_netdev_queue(struct nes_qp *qp, const struct nes_send *send)
{
	struct nes_netdev_tx *tx = &qp->sq.tx;
	int err = nes_netdev_copy(qp, send, &tx->skbs[tx->count]);

	tx->count += !err;
	return err;
}

/* Show the frames that are new since the last push to this host's listeners. */
static void nes_netdev_show(struct nes_qp *qp)
{
	struct nes_table *table = &qp->dev->table;
	bool tapped = dev_nit_active(qp->port->netdev);
	struct nes_netdev_tx *tx = &qp->sq.tx;
	u32 i;

	if (likely(!tapped && nes_table_empty(table)))
		return;
	for (i = tx->shown; i < tx->count; i++) {
		nes_receive_own(table, qp, tx->skbs[i]->data, tx->skbs[i]->len);
		if (tapped)
			nes_netdev_show_taps(tx->skbs[i]);
	}
}

/* Returns how many frames the driver took, to send or to drop. */
static __always_inline u32 nes_netdev_xmit(struct nes_qp *qp,
					   struct net_device *netdev)
{
	u16 index = qp->qpn % READ_ONCE(netdev->real_num_tx_queues);
	struct netdev_queue *txq = netdev_get_tx_queue(netdev, index);
	struct nes_sq *sq = &qp->sq;
	u32 count = sq->tx.count;
	u32 i = 0, dropped = 0;
	u64 bytes = 0;

	HARD_TX_LOCK(netdev, txq, smp_processor_id());
	/*
	 * As in the stack, byte queue limits are heeded only between batches: a
	 * driver that was promised more frames has not yet told its NIC.
	 */
	if (unlikely(netif_xmit_frozen_or_stopped(txq)))
		goto unlock;
	do {
		struct sk_buff *skb = sq->tx.skbs[i];
		u32 len = skb->len;
		netdev_tx_t result;

		skb_set_queue_mapping(skb, index);
		result = netdev_start_xmit(skb, netdev, txq, i + 1 < count);
		if (unlikely(result != NETDEV_TX_OK)) {
			if (!dev_xmit_complete(result))
				break;
			dropped++;
			continue;
		}
		bytes += len;
	} while (++i < count && !netif_tx_queue_stopped(txq));
unlock:
	HARD_TX_UNLOCK(netdev, txq);

	sq->counters[NES_TX_FRAMES] += i - dropped;
	sq->counters[NES_TX_BYTES] += bytes;
	if (unlikely(dropped)) {
		nes_count_tx_drops(qp, NES_TX_INTERFACE_DROP, dropped);
		/* A qdisc whose limit is in bytes says only now that it is full. */
		if (is_vlan_dev(netdev))
			nes_vlan_back_off(&sq->tx);
	}
	return i;
}

static u32 nes_netdev_discard(struct nes_netdev_tx *tx)
{
	u32 i;

	for (i = 0; i < tx->count; i++)
		kfree_skb(tx->skbs[i]);
	tx->count = 0;
	tx->shown = 0;
	return i;
}

u32 nes_netdev_push(struct nes_qp *qp)
{
	struct net_device *netdev = qp->port->netdev;
	struct nes_netdev_tx *tx = &qp->sq.tx;
	u32 done = 0;

	if (unlikely(!tx->count))
		return 0;

	if (unlikely(!nes_port_can_send(qp->port))) {
		nes_count_tx_drops(qp, NES_TX_LINK_DOWN, tx->count);
		return nes_netdev_discard(tx);
	}

	nes_netdev_show(qp);
	if (likely(!is_vlan_dev(netdev)) || nes_vlan_admit(netdev, tx))
		done = nes_netdev_xmit(qp, netdev);
	tx->count -= done;
	tx->shown = tx->count;
	if (unlikely(tx->count))
		memmove(tx->skbs, tx->skbs + done,
			tx->count * sizeof(*tx->skbs));
	return done;
}

static void nes_netdev_stop(struct nes_qp *qp)
{
	nes_netdev_discard(&qp->sq.tx);
	nes_vlan_forget(&qp->sq.tx);
}

const struct nes_send_engine nes_netdev_engine = {
	.name = "netdev",
	.queue = nes_netdev_queue,
	.push = nes_netdev_push,
	.stop = nes_netdev_stop,
};
