// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Back-pressure on a VLAN. Its own queue never stops, so its frames would
 * overflow the NIC's qdisc. But others can keep that qdisc busy for ever, so a
 * QP waits only for its own last batch, or for room.
 */
#include <linux/if_vlan.h>
#include <net/sch_generic.h>

#include "netdev_vlan.h"

/* The longest wait for a batch: a socket can hold on to a frame that has left. */
#define NES_VLAN_PATIENCE HZ

enum nes_backlog {
	NES_BACKLOG_NONE,
	NES_BACKLOG_SHORT,
	NES_BACKLOG_BUSY,
	NES_BACKLOG_FULL,
};

static enum nes_backlog nes_backlog(const struct net_device *real)
{
	enum nes_backlog backlog = NES_BACKLOG_NONE;
	unsigned int i;

	for (i = 0; i < READ_ONCE(real->real_num_tx_queues); i++) {
		struct netdev_queue *txq = netdev_get_tx_queue(real, i);
		struct Qdisc *qdisc = rcu_dereference(txq->qdisc);
		u32 waiting = qdisc_is_empty(qdisc) ? 0 : qdisc_qlen_sum(qdisc);
		u32 limit = READ_ONCE(qdisc->limit) ?:
				    READ_ONCE(real->tx_queue_len);
		bool stopped = netif_xmit_stopped(txq);

		if (waiting < NES_SEND_WINDOW && !stopped) {
			if (waiting && backlog == NES_BACKLOG_NONE)
				backlog = NES_BACKLOG_SHORT;
			continue;
		}
		/* Without a qdisc, a stopped queue has no room at all. */
		if (!qdisc->enqueue || waiting + NES_SEND_WINDOW > limit)
			return NES_BACKLOG_FULL;
		backlog = NES_BACKLOG_BUSY;
	}
	return backlog;
}

void nes_vlan_forget(struct nes_netdev_tx *tx)
{
	consume_skb(tx->marker);
	tx->marker = NULL;
	tx->wait_until = 0;
}

/* Without a marker, wait out our patience or the backlog. */
void nes_vlan_back_off(struct nes_netdev_tx *tx)
{
	nes_vlan_forget(tx);
	tx->wait_until = get_jiffies_64() + NES_VLAN_PATIENCE;
}

static bool nes_vlan_waiting(const struct nes_netdev_tx *tx)
{
	return time_before64(get_jiffies_64(), tx->wait_until) &&
	       (!tx->marker || skb_cloned(tx->marker));
}

/* May the frames in @tx, of which there is at least one, go to @vlan now? */
bool nes_vlan_admit(const struct net_device *vlan, struct nes_netdev_tx *tx)
{
	enum nes_backlog backlog = nes_backlog(vlan_dev_real_dev(vlan));

	/* After a drop even a short backlog may be all that the qdisc holds. */
	if (backlog == NES_BACKLOG_SHORT && !tx->marker)
		backlog = NES_BACKLOG_BUSY;
	if (backlog == NES_BACKLOG_FULL ||
	    (backlog == NES_BACKLOG_BUSY && nes_vlan_waiting(tx)))
		return false;

	if (backlog == NES_BACKLOG_NONE) {
		nes_vlan_forget(tx);
	} else {
		nes_vlan_back_off(tx);
		tx->marker = skb_clone(tx->skbs[tx->count - 1],
				       GFP_ATOMIC | __GFP_NOWARN);
	}
	return true;
}
