// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Running a frame's route: the deliveries, the counters and the host's verdict */
#include "steer/route.h"

/* Do what its flags ask. Returns the queue that gets the frames, or NULL. */
static __always_inline struct nes_rq *
nes_target_act(const struct nes_target *target, u32 frames, u32 bytes)
{
	struct nes_rq *rq = target->rq;

	if (target->flags & NES_TARGET_COUNT)
		nes_flow_counter_add(target->rule->action.counter, frames,
				     bytes);
	if (target->flags & NES_TARGET_RSS) {
		struct nes_rq *own = target->rule->receiver->rq;

		/* The QP's queue of depth 0 counts the drops while it is not ready. */
		if (unlikely(!READ_ONCE(own->wq.enabled)))
			rq = own;
	}
	if (likely(!(target->flags & (NES_TARGET_DROP | NES_TARGET_SILENT))))
		return rq;
	if (target->flags & NES_TARGET_DROP)
		nes_rq_drop(rq, NES_RX_RULE_DROP, frames);
	return NULL;
}

/* A packet whose deliveries may pass NES_PACKET_BUDGET */
struct nes_packet {
	struct nes_frame *frame;
	s32 budget;
	/* What nes_frame_segment() made of it, if it needs that */
	struct sk_buff *segments;
	/* As on the wire */
	u32 frames;
	u32 bytes;
};

static void nes_packet_segment(struct nes_packet *packet)
{
	struct sk_buff *skb = nes_frame_segment(packet->frame);

	packet->segments = skb;
	if (IS_ERR(skb))
		return;
	packet->frames = 0;
	packet->bytes = 0;
	for (; skb; skb = skb->next) {
		packet->frames++;
		packet->bytes += skb->len +
				 (skb_vlan_tag_present(skb) ? VLAN_HLEN : 0);
	}
}

/* Charge one delivery. Returns false if the budget was used up before it. */
static bool nes_packet_spend(struct nes_packet *packet, u32 len)
{
	if (packet->budget <= 0)
		return false;
	packet->budget -= nes_delivery_cost(len);
	return true;
}

static void nes_target_deliver(const struct nes_target *target,
			       struct nes_rq *rq, struct nes_frame *frame)
{
	if (target->flags & NES_TARGET_FEED)
		nes_feed_write(target->feed, frame, target->tag,
			       nes_checksum_ok(frame));
	else
		nes_rq_deliver(rq, frame, target->tag);
}

static void nes_packet_deliver(struct nes_packet *packet,
			       const struct nes_target *target,
			       struct nes_rq *rq)
{
	struct nes_frame *frame = packet->frame, segment __uninitialized;
	struct sk_buff *skb = packet->segments;
	u32 left = packet->frames;

	if (IS_ERR(skb)) {
		nes_target_drop(target, rq,
				PTR_ERR(skb) == -ENOMEM ? NES_RX_NO_MEMORY :
							  NES_RX_MALFORMED,
				target->flags & NES_TARGET_FEED ? left : 1);
		return;
	}
	if (!skb && nes_packet_spend(packet, frame->len)) {
		nes_target_deliver(target, rq, frame);
		return;
	}
	for (; skb && nes_packet_spend(packet, skb->len);
	     skb = skb->next, left--) {
		if (!nes_frame_from_skb(&segment, skb)) {
			nes_target_drop(target, rq, NES_RX_MALFORMED, 1);
			continue;
		}
		nes_frame_parse(&segment);
		segment.meta.napi_id = frame->meta.napi_id;
		segment.meta.time = frame->meta.time;
		segment.meta.origin = frame->meta.origin;
		/* The first receiver's verdict serves the others. */
		segment.meta.csum = max(segment.meta.csum,
					nes_segment_verdict(skb));
		nes_target_deliver(target, rq, &segment);
		nes_segment_verdict(skb) = segment.meta.csum;
	}
	if (left)
		nes_target_drop(target, rq, NES_RX_OVER_BUDGET, left);
}

static noinline void nes_route_run_packet(const struct nes_route *route,
					  struct nes_frame *frame)
{
	struct nes_packet packet = {
		.frame = frame,
		.budget = NES_PACKET_BUDGET,
		.frames = nes_frame_count(frame),
		.bytes = frame->len,
	};
	const struct nes_target *target;
	struct nes_rq *rq;

	for (target = route->targets; target != route->end; target++) {
		/* A rule that delivers nothing needs the segments only for its counter. */
		if (frame->meta.needs_segmenting && !packet.segments &&
		    (target->flags & NES_TARGET_COUNT ||
		     !(target->flags & (NES_TARGET_DROP | NES_TARGET_SILENT))))
			nes_packet_segment(&packet);
		*target->hits += packet.frames;
		rq = nes_target_act(target, packet.frames, packet.bytes);
		if (rq)
			nes_packet_deliver(&packet, target, rq);
	}
	if (!IS_ERR(packet.segments))
		kfree_skb_list(packet.segments);
}

static __always_inline void nes_route_run(const struct nes_route *route,
					  struct nes_frame *frame)
{
	const struct nes_target *target = route->targets, *end = route->end;
	struct nes_rq *rq;
	u8 flags;

	if (unlikely(frame->meta.needs_segmenting | route->heavy)) {
		nes_route_run_packet(route, frame);
		return;
	}
	flags = nes_receive_flags(likely(route->verify) &&
				  nes_checksum_verify(frame));
	for (; target != end; target++) {
		rq = target->rq;
		++*target->hits;
		if (unlikely(target->flags)) {
			if (target->flags == NES_TARGET_FEED) {
				nes_feed_write(target->feed, frame, target->tag,
					       flags & NES_CQE_IP_CSUM_OK);
				continue;
			}
			rq = nes_target_act(target, 1, frame->len);
			if (!rq)
				continue;
		}
		__nes_rq_deliver(rq, frame, target->tag, flags);
	}
}

static __always_inline bool nes_route_takes(const struct nes_route *route,
					    const struct nes_port *port,
					    struct nes_frame *frame)
{
	if (likely(route->claim == NES_CLAIM_SHARED))
		return !nes_host_wants(port, &route->watch, frame);
	if (route->claim == NES_CLAIM_TAKEN)
		return READ_ONCE(port->host_copy) != NES_HOST_COPY_ALL;
	return route->claim == NES_CLAIM_FINAL;
}

/*
 * The port's upcall, for a table: give the frame to the receivers whose rules match it.
 * Returns true if the host is not to get it. Runs with bottom halves off, under RCU.
 */
bool nes_steer(void *owner, struct nes_frame *frame)
{
	struct nes_table *table = owner;
	const struct nes_route *route;
	bool taken;

	local_lock_nested_bh(&nes_route_cache.lock);
	route = nes_route(table, frame);
	frame->headers.layout = route->layout;
	taken = nes_route_takes(route, table->port, frame);
	nes_route_run(route, frame);
	local_unlock_nested_bh(&nes_route_cache.lock);
	return taken;
}
