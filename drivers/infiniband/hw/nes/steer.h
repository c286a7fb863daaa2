/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The steering table, which holds groups and flows alike.
 *
 * A rule belongs to a match, which is one mask with one value. Matches sit in a
 * hash table, so a frame costs one lookup for each mask in use, however many
 * rules there are. Writers hold dev->lock; readers hold RCU.
 */
#ifndef NES_STEER_H
#define NES_STEER_H

#include <linux/hash.h>
#include <linux/rhashtable.h>

#include "classify.h"
#include "filter.h"

struct nes_qp;

/* Lower levels come first. Between these lie the priorities of normal flows. */
#define NES_LEVEL_SNIFFER (-1)
#define NES_LEVEL_GROUP 0
#define NES_LEVEL_DEFAULT (U16_MAX + 1)

enum nes_rule_flags {
	/* Later levels do not get the frame, nor does the host. */
	NES_RULE_TRAP = BIT(0),
	NES_RULE_DROP = BIT(1),
};

/* What a rule does. It has no padding, so memcmp() finds duplicates. */
struct nes_action {
	s32 level;
	u32 flags;
	u32 tag;
};

/* What a group or a flow asks for */
struct nes_rule_spec {
	union nes_key mask;
	/* Zero outside the mask */
	union nes_key value;
	struct nes_action action;
	struct nes_group group;
};

struct nes_mask {
	struct list_head node;
	/* The words that are not zero, and their places in a key */
	u32 count;
	u8 place[NES_KEY_WORDS];
	u64 seed;
	union nes_key key;
	u32 matches;
	/* The most rules that one of its matches has had */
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

struct nes_rule {
	struct list_head node;
	struct nes_qp *qp;
	struct nes_action action;
	struct nes_group group;
	struct nes_match *match;
	/* Flows that are alike in every way share one rule. */
	u32 users;
	/* In qp->groups, if it is a group's */
	struct list_head qp_node;
	struct nes_filter filter;
	struct rcu_head rcu;
};

/* A MAC hashes to one bit of the screen. Neighbouring bits share a bucket. */
#define NES_SCREEN_BITS 16
#define NES_MAC_BITS 12

struct nes_table {
	struct rhashtable matches;
	/* The mask of every group. It is in "masks" too, and stays there. */
	struct nes_mask by_mac;
	/* Its matches again, in a plainer table */
	struct hlist_head *macs;
	u64 mac_seed;
	struct list_head masks;
	u32 mask_count;
	u32 width;
	/* Counts of rules: all, and those that are not groups' */
	u32 rules;
	u32 flows;
	/* Leave groups' frames to the host as well. */
	bool host_copy;

	/*
	 * Most foreign frames look no further than this, which has a bit set for
	 * each MAC in "macs". Its seed is mac_seed or, while there are flows, 0:
	 * every frame then hashes to bit 0, which is always set.
	 */
	u64 screen_seed;
	DECLARE_BITMAP(screen, BIT(NES_SCREEN_BITS));
};

int nes_table_init(struct nes_table *table);
void nes_table_release(struct nes_table *table);
struct nes_match *nes_table_match(struct nes_table *table,
				  const struct nes_rule_spec *spec);
struct nes_rule *nes_table_find(struct nes_table *table,
				const struct nes_qp *qp,
				const struct nes_rule_spec *spec);
struct nes_rule *nes_table_add(struct nes_table *table, struct nes_qp *qp,
			       const struct nes_rule_spec *spec);
void nes_table_del(struct nes_table *table, struct nes_rule *rule);

static inline bool nes_table_empty(const struct nes_table *table)
{
	return !READ_ONCE(table->rules);
}

/* The wire chooses only what is looked up, so the hash need only mix well. */
static inline u64 nes_mix(u64 digest, u64 word)
{
	digest = (digest ^ word) * GOLDEN_RATIO_64;
	return digest ^ digest >> 32;
}

static inline u32 nes_probe_hash(const void *data, u32 len, u32 seed)
{
	const struct nes_probe *probe = data;

	return nes_mix(probe->digest, seed);
}

static inline int nes_probe_differs(struct rhashtable_compare_arg *arg,
				    const void *object)
{
	const struct nes_probe *probe = arg->key;
	const struct nes_mask *mask = probe->mask;
	const struct nes_match *match = object;
	u32 i;

	if (match->probe.digest != probe->digest || match->probe.mask != mask)
		return 1;
	for (i = 0; i < mask->count; i++) {
		u32 at = mask->place[i];

		if ((probe->key->words[at] & mask->key.words[at]) !=
		    match->value.words[at])
			return 1;
	}
	return 0;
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
	u64 digest = mask->seed;
	u32 i;

	for (i = 0; i < mask->count; i++) {
		u32 at = mask->place[i];

		digest = nes_mix(digest, key->words[at] & mask->key.words[at]);
	}
	*probe = (struct nes_probe){ digest, mask, key };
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

/*
 * Multiply-shift hashing of a MAC. It reads eight bytes; a seed is a random odd
 * number shifted by 16 bits, which multiplies the last two out of the word.
 */
static __always_inline unsigned long nes_mac_hash(const u8 *mac, u64 seed)
{
	return get_unaligned_le64(mac) * seed >> (64 - NES_SCREEN_BITS);
}

static inline struct hlist_head *nes_mac_bucket(const struct nes_table *table,
						unsigned long hash)
{
	return &table->macs[hash >> (NES_SCREEN_BITS - NES_MAC_BITS)];
}

/* False only if no rule wants a frame that starts with these eight bytes */
static __always_inline bool nes_table_may_want(const struct nes_table *table,
					       const u8 *frame)
{
	/* A 32-bit CPU could read half of a new seed. */
	return !IS_ENABLED(CONFIG_64BIT) ||
	       test_bit(nes_mac_hash(frame, READ_ONCE(table->screen_seed)),
			table->screen);
}

/* Under RCU. The match under the groups' mask, from the same eight bytes */
static __always_inline struct nes_match *
nes_table_lookup_mac(const struct nes_table *table, const u8 *frame)
{
	unsigned long hash = nes_mac_hash(frame, table->mac_seed);
	u64 word = get_unaligned((const u64 *)frame) &
		   table->by_mac.key.words[0];
	struct nes_match *match;

	hlist_for_each_entry_rcu(match, nes_mac_bucket(table, hash), mac_node)
		if (match->value.words[0] == word)
			break;
	return match;
}

#endif
