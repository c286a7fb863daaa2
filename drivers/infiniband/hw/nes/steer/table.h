/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The steering table, which holds groups and flows alike.
 *
 * A rule belongs to a match, which is one mask with one value. Matches sit in a
 * hash table, so a frame costs one lookup for each mask in use, however many
 * rules there are. Writers hold its lock; readers hold RCU.
 */
#ifndef NES_STEER_TABLE_H
#define NES_STEER_TABLE_H

#include <linux/hash.h>
#include <linux/rhashtable.h>
#include <linux/xarray.h>

#include "caps.h"
#include "steer/receiver.h"

/* Lower levels come first. Between these lie the priorities of normal flows. */
#define NES_LEVEL_SNIFFER (-2)
#define NES_LEVEL_GROUP (-1)
#define NES_LEVEL_DEFAULT (U16_MAX + 1)

enum nes_rule_flags {
	/* It hides frames from later rules, as Documentation/steering.md describes. */
	NES_RULE_TRAP = BIT(0),
	NES_RULE_DROP = BIT(1),
	/* It has a counter. */
	NES_RULE_COUNT = BIT(2),
};

/* What a rule does. It has no padding, so memcmp() finds duplicates. */
struct nes_action {
	s32 level;
	u32 flags;
	u32 tag;
	/* A feed's channel also needs these of enum nes_layer, and any such port. */
	u16 layers;
	__be16 port;
	/* It lasts a grace period after the rule. */
	struct nes_flow_counter *counter;
};

/* What a group or a flow asks for */
struct nes_rule_spec {
	union nes_key mask;
	/* Zero outside the mask */
	union nes_key value;
	struct nes_action action;
	struct nes_group group;
	/* With NES_RULE_COUNT, the object that verbs/ takes action.counter from */
	struct ib_counters *counters;
};

struct nes_mask {
	struct list_head node;
	/* The words that are not zero, and their places in a key */
	u32 count;
	u8 place[NES_KEY_WORDS];
	u64 seed;
	union nes_key key;
	u32 matches;
	/* The most rules that one frame can match: its matches' peak count */
	u32 width;
	struct rcu_head rcu;
};

/* The hash table's key: in a match a value, in a lookup a whole frame's key */
struct nes_probe {
	u64 digest;
	const struct nes_mask *mask;
	const union nes_key *key;
};

struct nes_match {
	/* In table->macs, if it has the groups' mask */
	struct hlist_node mac_node;
	struct rhash_head node;
	struct nes_probe probe;
	/* By level */
	struct list_head rules;
	u32 count;
	union nes_key value;
	struct rcu_head rcu;
};

struct nes_rule_stats {
	u64 hits;
	/* Frames that an IP group passed over because they were on a VLAN */
	u64 tagged;
};

struct nes_rule {
	struct list_head node;
	struct nes_receiver *receiver;
	struct nes_action action;
	/* receiver->owner->id */
	u32 owner_id;
	/* Per CPU, since a receiver's frames can come on several */
	struct nes_rule_stats __percpu *stats;
	struct nes_match *match;
	struct nes_group group;
	/* Its index in table->by_id */
	u32 id;
	/* Flows that are alike in every way share one rule. */
	u32 users;
	/* In receiver->groups, if it is a group's */
	struct list_head receiver_node;
	struct nes_filter filter;
	struct rcu_head rcu;
};

/* A MAC hashes to one bit of the Bloom filter. Neighbouring bits share a bucket. */
#define NES_MAC_BITS 12

/* What follows a frame's Ethernet header and its first tag */
enum nes_family {
	NES_FAMILY_IPV4,
	NES_FAMILY_IPV6,
	NES_FAMILY_OTHER,
	NES_FAMILIES
};

#define NES_ROUTE_WORDS 8

struct nes_table_cpu {
	u64 route_misses;
	/* The generation at the CPU's last miss */
	u64 generation;
};

struct nes_table {
	/* For route.h. The masks are by family, and by whether there is a tag. */
	atomic64_t generation;
	u64 route_seed;
	struct nes_port *port;
	u64 route_masks[NES_FAMILIES][2][NES_ROUTE_WORDS];
	struct nes_table_cpu __percpu *cpus;
	/* What the route masks cover, as nes_table_fields() last gave it */
	union nes_key fields;
	/* Rules that read fields outside their masks: for a source, and for RSS */
	u32 source_rules;
	u32 rss_rules;

	/* Rules that are not groups'. While there is one, the port's bloom is open. */
	u32 flows;
	/* The matches of "by_mac" again, to tell when a bit of the Bloom filter is free */
	struct hlist_head *macs;
	struct list_head masks;
	/* The mask of every group. It is in "masks" too, and stays there. */
	struct nes_mask by_mac;
	struct rhashtable matches;

	struct mutex lock;
	/* The mask of joins that match nothing. Not in "masks": no frame meets it. */
	struct nes_mask joins;
	/* Every rule, for dumps; read under RCU */
	struct xarray by_id;
	u32 next_id;
	DECLARE_BITMAP(owner_ids, NES_QPN_LIMIT);
	u32 mask_count;
	/* The sum of the masks' widths */
	u32 width;
	u32 rules;
	/* Distinct groups; and flows, duplicates included */
	u32 groups;
	u32 flow_users;
};

int nes_table_init(struct nes_table *table, struct nes_port *port);
void nes_table_release(struct nes_table *table);
struct nes_match *nes_table_match(struct nes_table *table,
				  const struct nes_rule_spec *spec);
struct nes_rule *nes_table_find(struct nes_table *table,
				const struct nes_receiver *receiver,
				const struct nes_rule_spec *spec);
struct nes_rule *nes_table_add(struct nes_table *table,
			       struct nes_receiver *receiver,
			       const struct nes_rule_spec *spec,
			       const char **reason);
void nes_table_unlink(struct nes_table *table, struct nes_rule *rule);
void nes_rule_retire(struct nes_rule *rule);
void nes_table_del(struct nes_table *table, struct nes_rule *rule);

/* The key of table->joins: a MAC, and a byte that no flow's mask can have */
static inline void nes_join_mask(union nes_key *key)
{
	memset(key->dst_mac, 0xff, ETH_ALEN);
	key->unused[0] = 0xff;
}

/* The wire chooses only what is looked up, so the hash need only mix well. */
static inline u64 nes_mix(u64 digest, u64 word)
{
	return rol64((digest ^ word) * GOLDEN_RATIO_64, 32);
}

static inline u32 nes_probe_hash(const void *data, u32 len, u32 seed)
{
	const struct nes_probe *probe = data;

	return nes_mix(probe->digest, seed);
}

/* The word at @place, under the mask */
static __always_inline u64 nes_masked(const struct nes_probe *probe, u32 place)
{
	return probe->key->words[place] & probe->mask->key.words[place];
}

static __always_inline int nes_probe_differs(struct rhashtable_compare_arg *arg,
					     const void *object)
{
	const struct nes_probe *probe = arg->key;
	const struct nes_mask *mask = probe->mask;
	const struct nes_match *match = object;
	u32 i;

	if (match->probe.digest != probe->digest || match->probe.mask != mask)
		return true;
	for (i = mask->count; i--;)
		if (nes_masked(probe, mask->place[i]) !=
		    match->value.words[mask->place[i]])
			return true;
	return false;
}

static const struct rhashtable_params nes_match_params = {
	.head_offset = offsetof(struct nes_match, node),
	.key_offset = offsetof(struct nes_match, probe),
	.key_len = sizeof(struct nes_probe),
	.hashfn = nes_probe_hash,
	.obj_cmpfn = nes_probe_differs,
	.automatic_shrinking = true,
};

static __always_inline void nes_probe_init(struct nes_probe *probe,
					   const struct nes_mask *mask,
					   const union nes_key *key)
{
	u32 i;

	*probe = (struct nes_probe){ mask->seed, mask, key };
	for (i = mask->count; i--;)
		probe->digest = nes_mix(probe->digest,
					nes_masked(probe, mask->place[i]));
}

/* Under RCU. Reads only the words of @key that the mask covers. */
static __always_inline struct nes_match *
nes_table_lookup(struct nes_table *table, const struct nes_mask *mask,
		 const union nes_key *key)
{
	struct nes_probe probe;

	nes_probe_init(&probe, mask, key);
	return rhashtable_lookup(&table->matches, &probe, nes_match_params);
}

static inline u64 nes_table_generation(const struct nes_table *table)
{
	return atomic64_read(&table->generation);
}

#endif
