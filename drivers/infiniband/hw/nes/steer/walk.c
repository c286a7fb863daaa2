// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Deciding who gets a frame, as Documentation/steering.md describes. The walk only
 * writes a route. It may depend on nothing but the rules, the frame's origin and
 * the fields that nes_table_fields() names.
 */
#include "steer/route.h"

/* With at most this many targets, a frame that is not segmented is within the budget. */
#define NES_FEW_TARGETS (NES_PACKET_BUDGET / nes_delivery_cost(2 * ETH_MAX_MTU))

struct nes_walk {
	const struct nes_frame *frame;
	struct nes_route *route;
	/* Rules of later levels do not see the frame. */
	s32 last_level;
	/* A group that traps it, once one has */
	const struct nes_rule *group;
	/* space->owners has the contexts of all the groups that trap it. */
	bool owners_known;

	/* The receivers that get it. Most frames have one, and need no space->served. */
	const struct nes_receiver *first;
	bool many;
	struct nes_walk_space *space;
};

/* Returns false if an earlier rule gives the receiver this frame. */
static bool nes_walk_is_first(struct nes_walk *walk,
			      const struct nes_receiver *receiver)
{
	if (likely(!walk->first)) {
		walk->first = receiver;
		return true;
	}
	if (!walk->many) {
		walk->many = true;
		bitmap_zero(walk->space->served, NES_QPN_LIMIT);
		__set_bit(walk->first->id, walk->space->served);
	}
	return !__test_and_set_bit(receiver->id, walk->space->served);
}

/* Does the rule, whose mask and value the frame has, match in all else? */
static __always_inline bool nes_rule_wants(const struct nes_rule *rule,
					   const struct nes_frame *frame)
{
	const struct nes_receiver *receiver = rule->receiver;
	const union nes_key *key = &frame->headers.key;

	if (rule->action.layers & ~key->layers ||
	    (rule->action.port && rule->action.port != key->dst_port))
		return false;
	if (rule->group.kind &&
	    !nes_group_matches(&rule->group, &frame->headers))
		return false;
	/* A QP never gets its own unicast, and may have blocked its own multicast. */
	return likely(frame->meta.origin == NES_FROM_WIRE) ||
	       frame->meta.origin != (unsigned long)receiver->sender ||
	       (!receiver->blocks_own && nes_frame_is_multicast(frame)) ||
	       rule->action.level == NES_LEVEL_SNIFFER;
}

/* True if @flow's context also has a group that traps this frame */
static bool nes_walk_owner_has_group(struct nes_walk *walk,
				     const struct nes_rule *flow)
{
	const struct nes_rule *rule;

	if (!walk->owners_known) {
		walk->owners_known = true;
		bitmap_zero(walk->space->owners, NES_QPN_LIMIT);
		list_for_each_entry_rcu(rule, &walk->group->match->rules, node,
					rcu_read_lock_bh_held())
			if (rule->group.kind &&
			    rule->action.flags & NES_RULE_TRAP &&
			    nes_rule_wants(rule, walk->frame))
				__set_bit(rule->owner_id, walk->space->owners);
	}
	return test_bit(flow->owner_id, walk->space->owners);
}

/* Record what the rule hides and claims. Returns false if a group hides it. */
static bool nes_walk_trap(struct nes_walk *walk, const struct nes_rule *rule)
{
	bool multicast = nes_frame_is_multicast(walk->frame);
	const struct nes_action *action = &rule->action;
	s32 last_level = NES_LEVEL_DEFAULT - 1;
	u8 claim = multicast ? NES_CLAIM_SHARED : NES_CLAIM_NONE;

	if (action->level == NES_LEVEL_SNIFFER ||
	    action->level == NES_LEVEL_DEFAULT)
		return true;
	if (unlikely(walk->group) && action->level > 0 &&
	    nes_walk_owner_has_group(walk, rule))
		return false;

	if (!(action->flags & NES_RULE_TRAP)) {
		last_level = NES_LEVEL_DEFAULT;
	} else if (rule->group.kind) {
		walk->group = rule;
	} else if (multicast && !(action->flags & NES_RULE_DROP)) {
		claim = NES_CLAIM_TAKEN;
	} else {
		claim = NES_CLAIM_FINAL;
		last_level = action->level;
	}
	walk->last_level = min(walk->last_level, last_level);
	walk->route->claim = max(walk->route->claim, claim);
	return true;
}

/* Would the rule's group match, but for the frame's VLAN? nes-ctl check reports that. */
static noinline bool nes_is_namesake(const struct nes_rule *rule,
				     const struct nes_frame *frame)
{
	struct nes_headers untagged = frame->headers;

	untagged.layout.on_vlan = false;
	return rule->group.kind && frame->meta.origin == NES_FROM_WIRE &&
	       nes_group_matches(&rule->group, &untagged);
}

/* Fill in what the rule does. Returns false if that is nothing. */
static bool nes_walk_rule(struct nes_walk *walk, const struct nes_rule *rule,
			  struct nes_target *target)
{
	struct nes_rule_stats *stats = this_cpu_ptr(rule->stats);
	const struct nes_receiver *receiver = rule->receiver;
	const struct nes_frame *frame = walk->frame;

	*target = (struct nes_target){
		.rq = receiver->rq,
		.hits = &stats->hits,
		.rule = rule,
		.tag = rule->action.tag,
	};
	if (!nes_rule_wants(rule, frame)) {
		target->hits = &stats->tagged;
		target->flags = NES_TARGET_SILENT;
		return frame->headers.layout.on_vlan &&
		       nes_is_namesake(rule, frame);
	}
	if (!nes_walk_trap(walk, rule) ||
	    frame->meta.origin == NES_FROM_SECOND_LOOK)
		return false;

	if (receiver->feed) {
		target->feed = receiver->feed;
		target->flags |= NES_TARGET_FEED;
	} else if (receiver->rss) {
		target->rq = nes_rss_queue(receiver->rss, &frame->headers.key);
		target->flags |= NES_TARGET_RSS;
	}
	if (rule->action.flags & NES_RULE_COUNT)
		target->flags |= NES_TARGET_COUNT;
	if (rule->action.flags & NES_RULE_DROP)
		target->flags |= NES_TARGET_DROP;
	else if (!nes_walk_is_first(walk, receiver))
		target->flags |= NES_TARGET_SILENT;
	else
		walk->route->verify |= receiver->feed ||
				       nes_rq_verifies(target->rq);
	return true;
}

static void nes_walk_add(struct nes_walk *walk, const struct nes_rule *rule)
{
	struct nes_route *route = walk->route;
	struct nes_target *target = route->end;

	if (!nes_walk_rule(walk, rule, target))
		return;
	if (unlikely(target >= &route->targets[NES_FEW_TARGETS])) {
		route->heavy = true;
		if (target == &route->targets[NES_MAX_TARGETS]) {
			if (!(target->flags & NES_TARGET_SILENT))
				nes_target_drop(target, target->rq,
						NES_RX_OVER_BUDGET,
						nes_frame_count(walk->frame));
			return;
		}
	}
	route->end++;
}

static struct nes_rule *nes_rule_after(struct nes_match *match,
				       struct list_head *node)
{
	return list_next_or_null_rcu(&match->rules, node, struct nes_rule,
				     node);
}

/* Merge the rules of several matches by level. @next has each one's first. */
static void nes_walk_merge(struct nes_walk *walk, struct nes_rule **next,
			   struct nes_rule **end)
{
	while (end != next) {
		struct nes_rule **best = next, **other, *rule;

		for (other = next + 1; other != end; other++)
			if ((*other)->action.level < (*best)->action.level)
				best = other;
		rule = *best;
		if (rule->action.level > walk->last_level)
			break;
		nes_walk_add(walk, rule);
		*best = nes_rule_after(rule->match, &rule->node) ?: *--end;
	}
}

/* List the first rule that matches under each mask. Returns the list's end. */
static __always_inline struct nes_rule **
nes_first_rules(struct nes_table *table, const union nes_key *key,
		struct nes_walk_space *space)
{
	struct nes_rule **end = space->next;
	const struct nes_mask *mask;
	struct nes_match *match;

	list_for_each_entry_rcu(mask, &table->masks, node,
				rcu_read_lock_bh_held()) {
		if (!READ_ONCE(mask->matches))
			continue;
		match = nes_table_lookup(table, mask, key);
		if (!match)
			continue;
		*end = nes_rule_after(match, &match->rules);
		if (*end && ++end == space->next + ARRAY_SIZE(space->next))
			break;
	}
	return end;
}

/* Write all of @route but its key. */
void nes_walk(struct nes_table *table, struct nes_frame *frame,
	      struct nes_route *route, struct nes_walk_space *space)
{
	const struct nes_layout *layout = &frame->headers.layout;
	struct nes_walk walk = {
		.frame = frame,
		.route = route,
		.last_level = NES_LEVEL_DEFAULT,
		.space = space,
	};
	struct nes_rule **end;

	nes_frame_parse(frame);
	end = nes_first_rules(table, &frame->headers.key, space);

	route->layout = *layout;
	route->end = route->targets;
	route->claim = NES_CLAIM_NONE;
	route->heavy = false;
	route->verify = false;
	/* Only sniffers get the host's own IGMP, ARP and the like. */
	if (frame->meta.origin == NES_FROM_HOST ||
	    (frame->meta.origin == NES_FROM_SOCKET && layout->control))
		walk.last_level = NES_LEVEL_SNIFFER;
	nes_walk_merge(&walk, space->next, end);

	if (layout->control ||
	    (route->claim == NES_CLAIM_SHARED &&
	     !nes_host_watch(table->port, &frame->headers, &route->watch)))
		route->claim = NES_CLAIM_NONE;
}
