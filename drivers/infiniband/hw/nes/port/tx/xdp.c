// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The XDP engine: copy each frame into the sender's pool, and give the batch to
 * ndo_xdp_xmit(). It holds no frames: one that the driver refuses is not taken.
 *
 * Drivers choose the XDP queue by CPU. So a sender that has moved waits until its
 * earlier frames have left the old CPU's queue.
 *
 * For a VLAN or a bond, the engine adds the tag and goes straight to the NIC.
 */
#include <linux/local_lock.h>
#include <linux/rtnetlink.h>
#include <net/bonding.h>
#include <net/xdp.h>

#include "frame/checksum.h"
#include "port/tx/skb.h"

/* A veth's peer builds an skb around the frame, so it needs the usual room. */
#define NES_XDP_SIZE(len)                              \
	(SKB_DATA_ALIGN(XDP_PACKET_HEADROOM + (len)) + \
	 SKB_DATA_ALIGN(sizeof(struct skb_shared_info)))

/* A driver that takes no frame for this long gets skbs for NES_XDP_HOLDOFF. */
#define NES_XDP_PATIENCE HZ
#define NES_XDP_HOLDOFF (10 * HZ)

struct nes_xdp_tx {
	/* The CPU that sent last */
	u32 cpu;
	/* The driver has taken nothing since then, in jiffies. */
	bool refused;
	unsigned long refused_since;
	/* The current batch: its bytes, why it was cut short, and its frames */
	u32 bytes;
	int error;
	struct xdp_frame *frames[NES_SEND_WINDOW];
};

/*
 * A driver's XDP ring for a CPU may have no lock. Under PREEMPT_RT, bottom halves
 * off do not exclude the CPU's other senders.
 */
static DEFINE_PER_CPU(local_lock_t,
		      nes_xdp_ring_lock) = INIT_LOCAL_LOCK(nes_xdp_ring_lock);

/* XDP frames have no priority. */
static bool nes_takes_xdp_frames(const struct net_device *netdev)
{
	return READ_ONCE(netdev->xdp_features) & NETDEV_XDP_ACT_NDO_XMIT &&
	       !READ_ONCE(netdev->num_tc);
}

/*
 * A bond has only the features of all its ports, and one that it releases loses its
 * own first. skbs would then wait in that port's qdisc, and be lost with it.
 */
static bool nes_bond_takes_xdp_frames(struct net_device *netdev)
{
	struct bonding *bond = netdev_priv(netdev);
	struct list_head *iter;
	struct slave *slave;
	bool takes;

	if (!netif_is_bond_master(netdev) || READ_ONCE(netdev->num_tc))
		return false;
	rcu_read_lock();
	takes = bond_has_slaves(bond);
	bond_for_each_slave_rcu(bond, slave, iter)
		takes &= !bond_is_active_slave(slave) ||
			 nes_takes_xdp_frames(slave->dev);
	rcu_read_unlock();
	return takes;
}

/* A linear XDP frame is at most a page. */
bool nes_xdp_can_transmit(const struct nes_port *port)
{
	/* Pairs with the release in nes_xdp_refresh_sends(). */
	return smp_load_acquire(&port->xdp.sends) &&
	       (nes_takes_xdp_frames(port->xdp.netdev) ||
		nes_bond_takes_xdp_frames(port->xdp.netdev)) &&
	       !READ_ONCE(port->netdev->num_tc) &&
	       NES_XDP_SIZE(READ_ONCE(port->netdev->mtu) + VLAN_ETH_HLEN) <=
		       PAGE_SIZE;
}

static __always_inline int nes_nic_xmit(struct net_device *nic,
					struct xdp_frame **frames, u32 count)
{
	int sent;

	local_lock_nested_bh(&nes_xdp_ring_lock);
	sent = nic->netdev_ops->ndo_xdp_xmit(nic, count, frames,
					     XDP_XMIT_FLUSH);
	local_unlock_nested_bh(&nes_xdp_ring_lock);
	return sent;
}

/* With nes_port_xdp.shares_queues, the stack's queue that this CPU's frames take */
static __always_inline u32 nes_xdp_queue(const struct net_device *nic)
{
	return smp_processor_id() % READ_ONCE(nic->real_num_tx_queues);
}

/* Tag the frames as the VLAN would an skb of priority 0. */
static void nes_vlan_tag(struct net_device *netdev, struct xdp_frame **frames,
			 u32 count)
{
	const struct vlan_dev_priv *vlan = vlan_dev_priv(netdev);
	bool always = READ_ONCE(vlan->flags) & VLAN_FLAG_REORDER_HDR;
	__be16 tag[] = {
		vlan->vlan_proto,
		htons(vlan->vlan_id | vlan_dev_get_egress_qos_mask(netdev, 0)),
	};
	u8 macs[2 * ETH_ALEN];

	for (; count; count--, frames++) {
		struct xdp_frame *frame = *frames;
		u8 *data = frame->data;

		if (!always && ((struct ethhdr *)data)->h_proto == tag[0])
			continue;
		memcpy(macs, data, sizeof(macs));
		data -= VLAN_HLEN;
		memcpy(data, macs, sizeof(macs));
		memcpy(data + sizeof(macs), tag, sizeof(tag));
		frame->data = data;
		frame->len += VLAN_HLEN;
		frame->headroom -= VLAN_HLEN;
	}
}

static void nes_vlan_count_tx(struct net_device *netdev,
			      const struct nes_send *sends, u32 count)
{
	struct vlan_pcpu_stats *stats =
		this_cpu_ptr(vlan_dev_priv(netdev)->vlan_pcpu_stats);
	u32 bytes = 0, i;

	for (i = 0; i < count; i++)
		bytes += sends[i].len;
	u64_stats_update_begin(&stats->syncp);
	u64_stats_add(&stats->tx_packets, count);
	u64_stats_add(&stats->tx_bytes, bytes);
	u64_stats_update_end(&stats->syncp);
}

/* As ndo_xdp_xmit(). A NIC that is down takes nothing, so frames outlast a failover. */
static int nes_lower_xmit(const struct nes_port *port, struct net_device *nic,
			  struct xdp_frame **frames, u32 count)
{
	if (!nes_netdev_is_up(nic))
		return 0;
	if (!nes_takes_xdp_frames(nic))
		return -EOPNOTSUPP;
	/* Keep to the byte queue limit, or the host's frames would never get a turn. */
	if (READ_ONCE(port->xdp.shares_queues) &&
	    netif_xmit_frozen_or_stopped(
		    netdev_get_tx_queue(nic, nes_xdp_queue(nic))))
		return 0;
	if (port->xdp.tag)
		nes_vlan_tag(port->netdev, frames, count);
	return nes_nic_xmit(nic, frames, count);
}

/* The frame has no tag yet: a bond's hash would not look behind it. */
static __always_inline struct net_device *nes_bond_pick(struct net_device *bond,
							struct xdp_frame *frame)
{
	struct xdp_buff xdp __uninitialized;

	xdp_convert_frame_to_buff(frame, &xdp);
	return bond->netdev_ops->ndo_xdp_get_xmit_slave(bond, &xdp);
}

/* The bond still picks a port for a while after it has begun to give it up. */
static bool nes_bond_port_sends(const struct net_device *nic)
{
	struct slave *slave = nic ? rcu_dereference_bh(nic->rx_handler_data) :
				    NULL;

	return slave && bond_is_active_slave(slave);
}

/*
 * A bond's own ndo_xdp_xmit() would ring the NIC's doorbell for each frame. Fails
 * with -EINPROGRESS while the bond gives up the port that it picks.
 */
static int nes_bond_xmit(const struct nes_port *port, struct net_device *bond,
			 struct xdp_frame **frames, u32 count)
{
	struct net_device *nic, *next;
	u32 done = 0, end;
	int sent;

	if (!nes_netdev_is_up(bond))
		return 0;
	for (next = nes_bond_pick(bond, frames[0]); done < count; done = end) {
		nic = next;
		for (end = done + 1; end < count; end++) {
			next = nes_bond_pick(bond, frames[end]);
			if (next != nic)
				break;
		}
		if (!nes_bond_port_sends(nic))
			return nic && !done ? -EINPROGRESS : done;
		sent = nes_lower_xmit(port, nic, frames + done, end - done);
		if (sent != end - done)
			return done ? done + max(sent, 0) : sent;
	}
	return done;
}

static noinline int nes_stacked_xmit(const struct nes_port *port,
				     struct xdp_frame **frames,
				     const struct nes_send *sends, u32 count)
{
	struct net_device *base = port->xdp.netdev;
	u32 fit = 0, most = READ_ONCE(base->mtu) + ETH_HLEN;
	int sent;

	/* A frame that has a tag of its own may leave no room for the VLAN's. */
	if (port->xdp.tag) {
		while (fit < count && sends[fit].len <= most)
			fit++;
		if (!fit)
			return -E2BIG;
		count = fit;
	}
	sent = netif_is_bond_master(base) ?
		       nes_bond_xmit(port, base, frames, count) :
		       nes_lower_xmit(port, base, frames, count);
	if (port->xdp.tag && sent > 0)
		nes_vlan_count_tx(port->netdev, sends, sent);
	return sent;
}

/* Fails as __nes_skb_build() does, or with -E2BIG if it does not fit a page. */
static int nes_xdp_build_one(struct nes_pool *pool, const struct nes_send *send,
			     struct xdp_frame **built)
{
	/* Drivers pad short skbs, and never expect a short XDP frame. */
	u32 own = send->len, len = max_t(u32, own, ETH_ZLEN);
	u32 size = NES_XDP_SIZE(len);
	struct xdp_frame *frame;
	u8 *data;

	if (unlikely(size > PAGE_SIZE))
		return -E2BIG;
	if (unlikely(!nes_pool_reserve(pool, size)))
		return -ENOMEM;
	frame = pool->next;
	*built = frame;
	data = pool->next + XDP_PACKET_HEADROOM;
	if (unlikely(own < ETH_ZLEN))
		memset(data, 0, ETH_ZLEN);
	/* With the type at zero, xdp_return_frame() calls page_frag_free(). */
	BUILD_BUG_ON(MEM_TYPE_PAGE_SHARED != 0);
	*frame = (struct xdp_frame){
		.data = data,
		.len = len,
		.headroom = XDP_PACKET_HEADROOM - sizeof(*frame),
		.frame_sz = size,
	};
	nes_spans_read(send->spans, data, own);

	if (unlikely(send->needs_tag) &&
	    !eth_type_vlan(((struct ethhdr *)data)->h_proto))
		return -EMSGSIZE;
	if (send->checksum)
		nes_checksum_fill(data, send->len);
	nes_pool_take(pool, size);
	return 0;
}

/* Returns how many of the sends it built, and sets @tx's bytes and error. */
static u32 nes_xdp_build(struct nes_pool *pool, struct nes_xdp_tx *tx,
			 const struct nes_send *send, u32 count)
{
	struct xdp_frame **frame = tx->frames, **end = frame + count;
	u32 bytes = 0;
	int err = 0;

	for (; frame < end; frame++, send++) {
		err = nes_xdp_build_one(pool, send, frame);
		if (unlikely(err))
			break;
		bytes += send->len;
	}
	tx->bytes = bytes;
	tx->error = err;
	return frame - tx->frames;
}

#define nes_same(type, a, b, at)                      \
	(get_unaligned((const type *)((a) + (at))) == \
	 get_unaligned((const type *)((b) + (at))))

/* Is the frame @a of the same stream as @b, which passes nes_is_plain_udp()? */
static bool nes_same_stream(const u8 *a, const u8 *b)
{
	/* The MAC; type and IP version; fragment and protocol; addresses; ports */
	return nes_same(u64, a, b, 0) && nes_same(u32, a, b, 2 * ETH_ALEN) &&
	       nes_same(u32, a, b, NES_PLAIN_IP + 6) &&
	       nes_same(u64, a, b, NES_PLAIN_SADDR) &&
	       nes_same(u32, a, b, NES_PLAIN_UDP);
}

/* A run of frames that nobody here wants costs one look. */
static noinline void nes_xdp_show(struct nes_sender *sender,
				  struct xdp_frame **frames,
				  const struct nes_send *sends, u32 count)
{
	struct xdp_frame **next = frames + sender->shown,
			 **end = frames + count;

	while (next < end) {
		u32 len = sends[next - frames].len;
		const u8 *data = (*next++)->data;

		if (nes_may_loop_back(sender->port, data, len))
			__nes_loop_back(sender->port, sender, data, len);
		else if (nes_is_plain_udp(data, len))
			while (next < end &&
			       nes_same_stream((*next)->data, data))
				next++;
	}
	sender->shown = next - frames;
}

static void nes_xdp_fall_back(struct nes_sender *sender)
{
	sender->no_xdp_until = get_jiffies_64() + NES_XDP_HOLDOFF;
	sender->epoch = NES_EPOCH_NONE;
}

/* The driver took only @sent of the @count frames, or failed with that error. */
static noinline u32 nes_xdp_refused(struct nes_sender *sender,
				    struct nes_xdp_tx *tx, int sent, u32 count)
{
	u32 i;

	/*
	 * A released port's reset can take seconds, and the bond would lose skbs
	 * meanwhile. A release holds RTNL throughout.
	 */
	if (sent == -EINPROGRESS) {
		sent = 0;
		if (rtnl_is_locked())
			tx->refused = false;
	}
	if (sent > 0 || !tx->refused)
		tx->refused_since = jiffies;
	tx->refused = true;
	/*
	 * A short count does not say whether the ring is full or the frame
	 * unacceptable. For a full ring gve returns -EBUSY, and sfc -EIO.
	 */
	if ((sent < 0 && sent != -EBUSY && sent != -EIO) ||
	    jiffies - tx->refused_since > NES_XDP_PATIENCE)
		nes_xdp_fall_back(sender);

	sent = max(sent, 0);
	for (i = sent; i < count; i++)
		page_frag_free(tx->frames[i]);
	return sent;
}

static __always_inline struct nes_progress
nes_xdp_xmit(struct nes_sender *sender, struct nes_xdp_tx *tx,
	     const struct nes_send *sends, u32 count)
{
	const struct nes_port *port = sender->port;
	struct nes_progress progress = {};
	u32 built, i;
	int sent = 0;

	built = nes_xdp_build(&sender->pool, tx, sends, count);
	/* The MTU has grown since this engine was chosen. */
	if (unlikely(tx->error == -E2BIG))
		nes_xdp_fall_back(sender);
	nes_xdp_show(sender, tx->frames, sends, built);

	if (likely(built))
		sent = port->xdp.stacked ?
			       nes_stacked_xmit(port, tx->frames, sends,
						built) :
			       nes_nic_xmit(port->netdev, tx->frames, built);
	if (likely(sent == built)) {
		tx->refused = false;
		progress.too_long = tx->error == -EMSGSIZE;
	} else {
		sent = nes_xdp_refused(sender, tx, sent, built);
		for (i = sent; i < built; i++)
			tx->bytes -= sends[i].len;
	}

	if (likely(sent))
		nes_pool_mark_sent(&sender->pool);
	nes_shown_advance(sender, sent);
	nes_count_sent(sender, sent, tx->bytes);
	progress.taken = sent;
	progress.done = sent;
	return progress;
}

static struct nes_progress nes_xdp_send(struct nes_sender *sender,
					const struct nes_send *sends, u32 count)
{
	struct nes_xdp_tx *tx = nes_engine_state(sender, struct nes_xdp_tx);
	struct nes_port *port = sender->port;
	struct nes_progress progress = {};
	u32 cpu = smp_processor_id();
	struct nes_txq *txq = NULL;

	if (unlikely(!count || !nes_port_can_send(port))) {
		/* The frames that were refused are dropped, so their wait is over. */
		if (count)
			tx->refused = false;
		return nes_drop_link_down(sender, sends, count);
	}

	if (unlikely(cpu != tx->cpu)) {
		if (!nes_pool_drained(&sender->pool, 0)) {
			nes_wait(sender, false);
			return (struct nes_progress){ .waiting = true };
		}
		tx->cpu = cpu;
	}

	if (READ_ONCE(port->xdp.shares_queues) && !port->xdp.stacked)
		txq = &port->txqs[nes_xdp_queue(port->netdev)];
	if (!txq || nes_txq_admit(sender, txq))
		progress = nes_xdp_xmit(sender, tx, sends, count);
	if (unlikely(progress.taken < count && !progress.too_long)) {
		progress.waiting = true;
		if (txq)
			nes_txq_wait(sender, txq, progress.taken);
		else
			nes_wait(sender, progress.taken);
	}
	return progress;
}

static bool nes_xdp_idle(struct nes_sender *sender)
{
	return nes_pool_drained(&sender->pool, 0);
}

const struct nes_engine nes_xdp_engine = {
	.name = "xdp",
	.send = nes_xdp_send,
	.idle = nes_xdp_idle,
};
