// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The XDP source: a kfunc that delivers a frame from the driver's buffer. It takes
 * the stack's way up: to the NIC's port, then its bond's, then its VLAN's.
 */
#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <net/bonding.h>
#include <net/netdev_rx_queue.h>
#include <net/xdp.h>

#include "port/host.h"
#include "port/rx/source.h"

struct hlist_head nes_xdp_vlans[];

/* The stack drops a tagged frame that has fewer bytes. */
#define NES_MIN_TAGGED_LEN (VLAN_ETH_HLEN + 2)

/* Only if the view has fewer than ETH_HLEN bytes is it no frame. */
static __always_inline void nes_xdp_view(struct nes_frame *frame,
					 struct xdp_buff *xdp)
{
	const struct xdp_rxq_info *rxq = xdp->rxq;
	u32 of_queue = NES_NAPI_OF_QUEUE | rxq->queue_index;

	nes_frame_from_buffer(frame, xdp->data, xdp->data_end - xdp->data);
	frame->meta.napi_id = nes_xdp_napi_id(rxq) ?: of_queue;
	if (unlikely(xdp_buff_has_frags(xdp))) {
		struct skb_shared_info *frags =
			xdp_get_shared_info_from_buff(xdp);

		nes_frame_add_frags(frame, frags, frags->xdp_frags_size);
	}
}

static noinline int nes_xdp_receive_plain(struct nes_port *port,
					  struct xdp_buff *xdp)
{
	struct nes_frame frame __uninitialized;
	bool taken;

	nes_xdp_view(&frame, xdp);
	nes_rcu_enter_bh();
	taken = nes_port_receive(port, &frame);
	nes_rcu_leave_bh();
	return taken ? XDP_DROP : XDP_PASS;
}

/*
 * The NIC's timestamp, or 0. The driver reads its own fields beyond the xdp_buff,
 * so that must be its own. One from generic XDP or a test run has the stack's
 * receive queue, one from a map has an unregistered queue, and one from a live test
 * run has a queue on the caller's stack.
 */
static noinline ktime_t nes_xdp_hw_time(struct xdp_buff *xdp)
{
	struct xdp_rxq_info *rxq = xdp->rxq;
	struct net_device *nic = rxq->dev;
	const struct xdp_metadata_ops *ops = nic->xdp_metadata_ops;
	u64 time = 0;

	if (!ops || !ops->xmo_rx_timestamp || !xdp_rxq_info_is_reg(rxq) ||
	    object_is_on_stack(rxq) ||
	    rxq == &__netif_get_rx_queue(nic, rxq->queue_index)->xdp_rxq ||
	    ops->xmo_rx_timestamp((struct xdp_md *)xdp, &time))
		return 0;
	return time;
}

/* Returns true if the frame is to go no further. */
static __always_inline bool nes_xdp_offer(struct nes_port *port,
					  struct nes_frame *frame,
					  struct xdp_buff *xdp)
{
	if (!nes_xdp_is_on(port) ||
	    !nes_bloom_passes(&port->bloom, frame->head))
		return false;
	if (unlikely(READ_ONCE(port->hw_timestamps)))
		frame->meta.time = nes_xdp_hw_time(xdp);
	if (likely(nes_port_receive(port, frame)))
		return true;
	/* A link above has settings of its own, and perhaps another view. */
	frame->meta.time = 0;
	frame->meta.csum = NES_CSUM_UNKNOWN;
	return false;
}

static __always_inline __be16 nes_type_at(const struct nes_frame *frame,
					  u32 tags_len)
{
	return get_unaligned(
		(const __be16 *)(frame->head + 2 * ETH_ALEN + tags_len));
}

/* The bond's port, if the stack would hand the frame to its bond; or NULL */
static __always_inline const struct slave *
nes_bond_takes(struct net_device *nic, const struct nes_frame *frame)
{
	const struct list_head *uppers = &nic->adj_list.upper;
	const struct net_device *vlan;
	struct slave *slave;

	/* Pairs with netdev_rx_handler_register(): the flags are this handler's. */
	smp_rmb();
	if (unlikely(!netif_is_bond_slave(nic)))
		return NULL;
	slave = bond_slave_get_rcu(nic);
	if (unlikely(!slave || bond_is_slave_inactive(slave)))
		return NULL;

	/* An 802.3ad bond consumes its LACP frames. */
	if (unlikely(nes_type_at(frame, 0) == htons(ETH_P_SLOW)) &&
	    BOND_MODE(slave->bond) == BOND_MODE_8023AD &&
	    ether_addr_equal_unaligned(frame->head, "\x01\x80\xc2\x00\x00\x02"))
		return NULL;
	/* A VLAN on the NIC itself comes before the bond. */
	if (unlikely(READ_ONCE(uppers->next) != READ_ONCE(uppers->prev)) &&
	    eth_type_vlan(nes_type_at(frame, 0)) &&
	    frame->len >= NES_MIN_TAGGED_LEN) {
		vlan = __vlan_find_dev_deep_rcu(nic, nes_type_at(frame, 0),
						ntohs(nes_type_at(frame, 2)) &
							VLAN_VID_MASK);
		if (vlan && vlan_dev_priv(vlan)->real_dev == nic)
			return NULL;
	}
	return slave;
}

static __always_inline u32 nes_tag_at(const struct nes_frame *frame, u32 at)
{
	return get_unaligned_be32(frame->head + 2 * ETH_ALEN + at) &
	       ~(VLAN_PRIO_MASK | VLAN_CFI_MASK);
}

static __always_inline struct nes_port *
nes_vlan_port(const struct net_device *base, u32 tag)
{
	struct hlist_node *node;

	__hlist_for_each_rcu(node, nes_vlan_bucket(base, tag)) {
		struct nes_port *port = hlist_entry(node, struct nes_port,
						    xdp.vlan_node);

		if (likely(port->xdp.tag == tag && port->xdp.netdev == base))
			return port;
	}
	return NULL;
}

/* The first @len bytes of a view that has fragments are no longer part of it. */
static noinline void nes_view_refill(struct nes_frame *frame, u32 len)
{
	u32 have = frame->head_len;
	u32 wanted = min_t(u32, frame->len, NES_HEADER_WINDOW);

	frame->tail_offset += len;
	if (have >= wanted)
		return;
	memmove(frame->window, frame->head, have);
	frame->head = frame->window;
	if (!nes_frame_read(frame, have, frame->window + have, wanted - have))
		frame->head_len = wanted;
}

/* The two places may overlap. */
static __always_inline void nes_move_macs(u8 *to, const u8 *from)
{
	u64 first = get_unaligned((const u64 *)from);
	u32 rest = get_unaligned((const u32 *)(from + sizeof(first)));

	put_unaligned(first, (u64 *)to);
	put_unaligned(rest, (u32 *)(to + sizeof(first)));
}

/* As nes_xdp_offer(), with the MACs moved over @tags_len bytes of tags meanwhile */
static __always_inline bool nes_xdp_offer_untagged(struct nes_port *port,
						   struct nes_frame *frame,
						   struct xdp_buff *xdp,
						   u32 tags_len)
{
	u8 *head = (u8 *)frame->head;
	/* There are at most two. */
	u64 tags = get_unaligned((u64 *)(head + 2 * ETH_ALEN));
	bool taken;

	nes_move_macs(head + tags_len, head);
	frame->head += tags_len;
	frame->head_len -= tags_len;
	frame->len -= tags_len;
	if (unlikely(frame->head_len < frame->len))
		nes_view_refill(frame, tags_len);

	taken = nes_xdp_offer(port, frame, xdp);
	nes_move_macs(head, head + tags_len);
	put_unaligned(tags, (u64 *)(head + 2 * ETH_ALEN));
	return taken;
}

static __always_inline void nes_vlan_count_rx(const struct vlan_dev_priv *vlan,
					      u32 bytes, bool multicast)
{
	struct vlan_pcpu_stats *stats = this_cpu_ptr(vlan->vlan_pcpu_stats);

	u64_stats_update_begin(&stats->syncp);
	u64_stats_inc(&stats->rx_packets);
	u64_stats_add(&stats->rx_bytes, bytes);
	u64_stats_add(&stats->rx_multicast, multicast);
	u64_stats_update_end(&stats->syncp);
}

static __always_inline bool nes_xdp_offer_vlan(const struct net_device *base,
					       struct nes_frame *frame,
					       struct xdp_buff *xdp)
{
	u32 tags_len = VLAN_HLEN, tag, bytes;
	const struct vlan_dev_priv *vlan;
	struct nes_port *port;
	bool multicast, taken;

	if (!eth_type_vlan(nes_type_at(frame, 0)) ||
	    frame->head_len < NES_MIN_TAGGED_LEN)
		return false;
	tag = nes_tag_at(frame, 0);
	port = nes_vlan_port(base, tag);
	/* The stack looks behind a tag that has only a priority. */
	if (unlikely(!port) && !(tag & VLAN_VID_MASK) &&
	    frame->head_len >= NES_MIN_TAGGED_LEN + VLAN_HLEN) {
		port = nes_vlan_port(base, nes_tag_at(frame, VLAN_HLEN));
		tags_len += VLAN_HLEN;
	}
	if (!port || !(READ_ONCE(port->netdev->flags) & IFF_UP))
		return false;

	vlan = vlan_dev_priv(port->netdev);
	bytes = frame->len - ETH_HLEN - tags_len;
	/* With "reorder_hdr off" the tag stays, except below a macvlan or a bridge. */
	if (unlikely(!(READ_ONCE(vlan->flags) & VLAN_FLAG_REORDER_HDR)) &&
	    !netif_is_macvlan_port(port->netdev) &&
	    !netif_is_bridge_port(port->netdev))
		tags_len -= VLAN_HLEN;

	multicast = nes_frame_is_multicast(frame);
	taken = nes_xdp_offer_untagged(port, frame, xdp, tags_len);
	if (taken)
		nes_vlan_count_rx(vlan, bytes, multicast);
	return taken;
}

/* @port is the NIC's own, or NULL. Returns true if the frame is to go no further. */
static __always_inline bool nes_xdp_climb(struct nes_port *port,
					  struct nes_frame *frame,
					  struct xdp_buff *xdp)
{
	struct net_device *nic = xdp->rxq->dev, *base = nic;
	netdev_features_t features = READ_ONCE(nic->features);
	const struct slave *slave = NULL;

	if (unlikely(features & NETIF_F_RXFCS))
		nes_frame_strip_fcs(frame);
	if (port && nes_xdp_offer(port, frame, xdp))
		return true;

	/* Packet sockets on the NIC also get the frames of the devices above it. */
	if (unlikely(!list_empty(&nic->ptype_specific)))
		frame->meta.nic_wants = nes_nic_wants(nic, frame);
	if (rcu_access_pointer(nic->rx_handler))
		slave = nes_bond_takes(nic, frame);
	if (slave) {
		/* Until the watchdog has turned that off again, a tagged frame looks untagged. */
		if (unlikely(features & NES_TAG_STRIPPING))
			return false;
		base = slave->bond->dev;
		port = nes_port_of(base);
		if (port && nes_xdp_offer(port, frame, xdp))
			return true;
	}
	return nes_xdp_offer_vlan(base, frame, xdp);
}

static noinline int nes_xdp_receive_general(struct nes_port *port,
					    struct xdp_buff *xdp)
{
	struct nes_frame frame __uninitialized;
	bool taken;

	nes_xdp_view(&frame, xdp);
	if (unlikely(frame.head_len < ETH_HLEN))
		return XDP_PASS;
	nes_rcu_enter_bh();
	taken = nes_xdp_climb(port, &frame, xdp);
	nes_rcu_leave_bh();
	return taken ? XDP_DROP : XDP_PASS;
}

__bpf_kfunc_start_defs();

/**
 * bpf_nes_xdp_receive() - give a frame to the nes links on and above its NIC
 * @ctx: the XDP program's context
 *
 * It does nothing unless a link is in XDP mode. The frame is not changed.
 *
 * Return: XDP_DROP if a rule took the frame from the host, or else XDP_PASS.
 */
__bpf_kfunc int bpf_nes_xdp_receive(struct xdp_md *ctx)
{
	struct xdp_buff *xdp = (struct xdp_buff *)ctx;
	const struct net_device *netdev;
	struct nes_port *port;

	/* A devmap program of an older kernel has no receive queue. */
	if (unlikely(!xdp->rxq))
		return XDP_PASS;
	netdev = xdp->rxq->dev;
	if (unlikely(!netdev))
		return XDP_PASS;

	/* XDP runs with bottom halves off, which is an RCU read-side section. */
	port = nes_port_of(netdev);
	/* At a jumbo MTU, mlx5 leaves even the Ethernet header in a fragment. */
	if (unlikely(!port || READ_ONCE(port->xdp.source) != NES_XDP_PLAIN ||
		     xdp->data + ETH_HLEN > xdp->data_end))
		return nes_xdp_receive_general(port, xdp);
	if (!nes_bloom_passes(&port->bloom, xdp->data))
		return XDP_PASS;
	return nes_xdp_receive_plain(port, xdp);
}

__bpf_kfunc_end_defs();

BTF_KFUNCS_START(nes_kfunc_ids)
BTF_ID_FLAGS(func, bpf_nes_xdp_receive, KF_TRUSTED_ARGS)
BTF_KFUNCS_END(nes_kfunc_ids)

static const struct btf_kfunc_id_set nes_kfuncs = {
	.owner = THIS_MODULE,
	.set = &nes_kfunc_ids,
};

/* The set goes with the module's BTF, so there is nothing to unregister. */
int nes_xdp_register(void)
{
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_XDP, &nes_kfuncs);
}
