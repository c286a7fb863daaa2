// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Documentation/steering.md describes what this file decides. */
#include <net/ipv6.h>

#include "caps.h"
#include "frame.h"
#include "qp.h"
#include "receive.h"

/* One frame's way through the table. Zeroing it would cost more than the rest. */
struct nes_walk {
	struct nes_table *table;
	/* The QP that sent it, if one of this device's did */
	const struct nes_qp *sender;
	/* Rules of later levels do not see it. */
	s32 last_level;
	bool taken;

	/* The QPs that have had it. Most frames have one, and need no bitmap. */
	const struct nes_qp *first;
	bool many;
	DECLARE_BITMAP(served, NES_QPN_LIMIT);

	/* What nes_frame_finish() made of it, once a QP has needed that */
	struct sk_buff *pieces;
	struct nes_frame frame;
};

static __always_inline void nes_walk_init(struct nes_walk *walk,
					  struct nes_table *table,
					  const struct nes_qp *sender,
					  s32 last_level)
{
	walk->table = table;
	walk->sender = sender;
	walk->last_level = last_level;
	walk->taken = false;
	walk->first = NULL;
	walk->many = false;
	walk->pieces = NULL;
}

/* Returns false if the QP has had this frame. */
static __always_inline bool nes_walk_claim(struct nes_walk *walk,
					   const struct nes_qp *qp)
{
	if (likely(!walk->first)) {
		walk->first = qp;
		return true;
	}
	if (!walk->many) {
		walk->many = true;
		bitmap_zero(walk->served, NES_QPN_LIMIT);
		__set_bit(walk->first->qpn, walk->served);
	}
	return !__test_and_set_bit(qp->qpn, walk->served);
}

static noinline void nes_walk_deliver_pieces(struct nes_walk *walk,
					     const struct nes_rule *rule)
{
	struct nes_frame piece;
	struct sk_buff *skb;

	if (!walk->pieces)
		walk->pieces = nes_frame_finish(&walk->frame);
	if (IS_ERR(walk->pieces)) {
		nes_rq_drop(rule->qp, PTR_ERR(walk->pieces) == -ENOMEM ?
					      NES_RX_NO_MEMORY :
					      NES_RX_MALFORMED);
		return;
	}

	for (skb = walk->pieces; skb; skb = skb->next) {
		if (nes_frame_init(&piece, skb))
			nes_rq_deliver(rule->qp, &piece, rule->action.tag);
		else
			nes_rq_drop(rule->qp, NES_RX_MALFORMED);
	}
}

/* An IP group shares its MAC with other groups, and with IGMP or MLD. */
static __always_inline bool nes_group_wants(const struct nes_group *group,
					    const struct nes_headers *headers)
{
	if (group->kind == NES_GROUP_MAC ||
	    !(headers->key.layers & (NES_LAYER_IPV4 | NES_LAYER_IPV6)))
		return true;
	return !headers->control &&
	       ipv6_addr_equal(&group->ip, &headers->key.dst_ip);
}

/* A tagged frame is also some VLAN interface's, which has its own groups. */
static __always_inline bool nes_group_takes(const struct nes_walk *walk)
{
	return !READ_ONCE(walk->table->host_copy) &&
	       !(walk->frame.headers.key.vlan_tci & htons(VLAN_VID_MASK));
}

static __always_inline void nes_walk_apply(struct nes_walk *walk,
					   const struct nes_rule *rule)
{
	const struct nes_action *action = &rule->action;
	struct nes_qp *qp = rule->qp;

	if (rule->group.kind &&
	    !nes_group_wants(&rule->group, &walk->frame.headers))
		return;
	if (unlikely(qp == walk->sender) && qp->block_loopback &&
	    action->level != NES_LEVEL_SNIFFER)
		return;

	if (action->flags & NES_RULE_TRAP) {
		walk->last_level = action->level;
		walk->taken |= !rule->group.kind || nes_group_takes(walk);
	}

	if (unlikely(action->flags & NES_RULE_DROP))
		nes_rq_drop(qp, NES_RX_RULE_DROP);
	else if (!nes_walk_claim(walk, qp))
		return;
	else if (unlikely(walk->frame.unfinished))
		nes_walk_deliver_pieces(walk, rule);
	else
		nes_rq_deliver(qp, &walk->frame, action->tag);
}

static __always_inline struct nes_rule *nes_rule_after(struct nes_match *match,
						       struct list_head *node)
{
	return list_next_or_null_rcu(&match->rules, node, struct nes_rule,
				     node);
}

static __always_inline void nes_walk_one(struct nes_walk *walk,
					 struct nes_match *match)
{
	struct nes_rule *rule;

	list_for_each_entry_rcu(rule, &match->rules, node) {
		if (rule->action.level > walk->last_level)
			break;
		nes_walk_apply(walk, rule);
	}
}

/* Merge the rules of all the matches that the frame has, by level. */
static noinline void nes_walk_all(struct nes_walk *walk)
{
	/* While masks come and go, a reader may meet more than the limit. */
	struct nes_rule *next[NES_MAX_MASKS + 8] __uninitialized;
	const union nes_key *key = &walk->frame.headers.key;
	const struct nes_mask *mask;
	u32 count = 0, best, i;

	list_for_each_entry_rcu(mask, &walk->table->masks, node) {
		struct nes_match *match;

		if (!READ_ONCE(mask->matches) || count == ARRAY_SIZE(next))
			continue;
		match = nes_table_lookup(walk->table, mask, key);
		if (!match)
			continue;
		next[count] = nes_rule_after(match, &match->rules);
		count += !!next[count];
	}

	while (count) {
		struct nes_rule *rule;

		for (best = 0, i = 1; i < count; i++)
			if (next[i]->action.level < next[best]->action.level)
				best = i;
		rule = next[best];
		if (rule->action.level > walk->last_level)
			break;
		nes_walk_apply(walk, rule);
		next[best] = nes_rule_after(rule->match, &rule->node) ?:
				     next[--count];
	}
}

/* @match is the only one that the frame has, or NULL if that is not known. */
static __always_inline bool nes_walk_skb(struct nes_table *table,
					 struct sk_buff *skb,
					 struct nes_match *match,
					 s32 last_level)
{
	struct nes_walk walk __uninitialized;

	nes_walk_init(&walk, table, NULL, last_level);
	/* Its pages are a device's, which only the socket that chose it can use. */
	if (unlikely(!nes_frame_init(&walk.frame, skb)))
		return false;

	if (match)
		nes_walk_one(&walk, match);
	else
		nes_walk_all(&walk);

	if (unlikely(walk.pieces) && !IS_ERR(walk.pieces))
		kfree_skb_list(walk.pieces);
	return walk.taken && !walk.frame.headers.control;
}

/*
 * A frame from the wire, as eth_type_trans() leaves it, that has passed
 * nes_receive_screen(). Returns true if it is taken from the host. Either way
 * the skb is unchanged, and the caller's.
 */
bool nes_receive_screened(struct nes_table *table, struct sk_buff *skb)
{
	struct nes_match *match = NULL;

	/* With groups alone a frame has one match at most, which its MAC tells. */
	if (!READ_ONCE(table->flows)) {
		match = nes_table_lookup_mac(table, skb_mac_header(skb));
		if (!match)
			return false;
	}
	/* What a local socket loops back, or tc redirects, may have no header. */
	if (unlikely(skb->pkt_type == PACKET_LOOPBACK ||
		     skb_mac_offset(skb) > -ETH_HLEN))
		return false;
	return nes_walk_skb(table, skb, match, NES_LEVEL_DEFAULT);
}

/* A frame that the host is sending, as a tap gets it. */
void nes_receive_outgoing(struct nes_table *table, struct sk_buff *skb)
{
	if (skb_headlen(skb) >= ETH_HLEN)
		nes_walk_skb(table, skb, NULL, NES_LEVEL_SNIFFER);
}

/* A frame that @sender is sending, in our own copy. Multicast loops back. */
void nes_receive_own(struct nes_table *table, const struct nes_qp *sender,
		     const u8 *data, u32 len)
{
	bool loops = is_multicast_ether_addr(data);
	struct nes_walk walk __uninitialized;

	if (!loops && !READ_ONCE(sender->port->sniffers))
		return;
	nes_walk_init(&walk, table, sender,
		      loops ? NES_LEVEL_DEFAULT : NES_LEVEL_SNIFFER);
	nes_frame_init_flat(&walk.frame, data, len);
	nes_walk_all(&walk);
}
