/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Routes: what the rules do with a stream's frames, worked out once.
 *
 * Each CPU has one cache for all tables. A route's key is the frame's header words
 * under the table's route masks, which cover each field that a rule names and each
 * that moves the headers. So frames with one key have one layout and one fate.
 *
 * A table's generation is a seqcount, and is part of the key. A change makes it odd
 * before it touches a rule or a mask, and so before anything is handed to RCU. A
 * route is kept only if the generation was even and the same from before its key's
 * masks were read until its walk ended.
 */
#ifndef NES_STEER_ROUTE_H
#define NES_STEER_ROUTE_H

#include <linux/local_lock.h>

#include "port/host.h"
#include "steer/table.h"

/* What the rules that have had a frame mean for the host. The greatest wins. */
enum nes_claim {
	NES_CLAIM_NONE,
	/* The host gets it only if something there may want it. */
	NES_CLAIM_SHARED,
	/* The host gets it only with "host_copy all". */
	NES_CLAIM_TAKEN,
	NES_CLAIM_FINAL,
};

enum nes_target_flags {
	/* Count the frame, and do not deliver it. */
	NES_TARGET_SILENT = BIT(0),
	NES_TARGET_DROP = BIT(1),
	NES_TARGET_COUNT = BIT(2),
	NES_TARGET_RSS = BIT(3),
	NES_TARGET_FEED = BIT(4),
};

/* One rule's part in a route */
struct nes_target {
	union {
		/* After RSS */
		struct nes_rq *rq;
		struct nes_feed *feed;
	};
	/* One of this CPU's struct nes_rule_stats */
	u64 *hits;
	const struct nes_rule *rule;
	u32 tag;
	u32 flags;
};

struct nes_route_key {
	u64 generation;
	/* The frame's origin, and its enum nes_family */
	u64 kind;
	u64 words[NES_ROUTE_WORDS];
};

struct nes_route {
	struct nes_layout layout;
	/* With NES_CLAIM_SHARED */
	struct nes_host_watch watch;
	/* After its last target */
	struct nes_target *end;
	u8 claim;
	/* Its deliveries could pass NES_PACKET_BUDGET, even unsegmented. */
	u8 heavy;
	/* One of its queues reports checksums. */
	bool verify;
	struct nes_route_key key;
	struct nes_target targets[];
};

/* @rq is the queue that would have had the frames, unless a feed would. */
static inline void nes_target_drop(const struct nes_target *target,
				   struct nes_rq *rq, enum nes_counter why,
				   u32 frames)
{
	if (target->flags & NES_TARGET_FEED)
		nes_feed_drop(target->feed, why, frames);
	else
		nes_rq_drop(rq, why, frames);
}

/* The limits on rules keep a route within this, unless they change during its walk. */
#define NES_MAX_TARGETS (NES_MAX_WIDTH + NES_MAX_FANOUT)

/* What a walk needs that is too large for the stack */
struct nes_walk_space {
	/* Each mask's next rule. While masks come and go, a reader may meet more than the limit. */
	struct nes_rule *next[NES_MAX_MASKS + 8];
	DECLARE_BITMAP(served, NES_QPN_LIMIT);
	DECLARE_BITMAP(owners, NES_QPN_LIMIT);
};

/*
 * Routes are cut from the arena in turn, and all go when it is full. A key has two
 * slots, which hold offsets in the arena. At offset 0 is a route that nothing matches.
 */
struct nes_route_cache {
	local_lock_t lock;
	void *arena;
	u32 *slots;
	/* 64, less the log of the number of slots */
	u32 shift;
	u32 size;
	/* It has room for NES_MAX_TARGETS, and one more. */
	struct nes_route *next;
	struct nes_walk_space *space;
	/* When it was last full, in jiffies */
	unsigned long emptied;
	struct work_struct grow_work;
};

DECLARE_PER_CPU(struct nes_route_cache, nes_route_cache);

/* route.c */
int nes_routes_module_init(void);
void nes_routes_module_exit(void);
const struct nes_route *nes_route_miss(struct nes_table *table,
				       struct nes_frame *frame, u64 hash);

/* walk.c */
void nes_walk(struct nes_table *table, struct nes_frame *frame,
	      struct nes_route *route, struct nes_walk_space *space);

/* receive.c */
bool nes_steer(void *owner, struct nes_frame *frame);

/* The shortest frames that have a key. They hold a tag, and UDP's header. */
#define NES_ROUTE_MIN_LEN (VLAN_ETH_HLEN + 20 + 8)
#define NES_ROUTE_MIN_LEN6 (VLAN_ETH_HLEN + 40 + 8)

static __always_inline u32 *nes_route_slot(u64 hash)
{
	return __this_cpu_read(nes_route_cache.slots) +
	       (hash >> __this_cpu_read(nes_route_cache.shift));
}

static __always_inline struct nes_route *nes_route_at(const u32 *slot)
{
	return __this_cpu_read(nes_route_cache.arena) + *slot;
}

/* Put word @n of the key, from @at, in the key. */
static __always_inline u64 nes_route_word(struct nes_route_key *key, u32 n,
					  const u8 *at, const u64 *mask)
{
	key->words[n] = get_unaligned((const u64 *)at) & mask[n];
	return key->words[n];
}

/* A product carries bits only upwards, and addresses and ports vary in a word's top byte. */
static __always_inline u64 nes_route_mix(u64 hash, u64 word, u64 seed)
{
	return (rol64(hash, 32) + word) * seed;
}

/* Fill in the key, and return its hash. Written out, so that it stays in registers. */
static __always_inline u64 nes_route_key(const struct nes_table *table,
					 const struct nes_frame *frame,
					 enum nes_family family, bool tagged,
					 const u8 *rest,
					 struct nes_route_key *key)
{
	const u64 *mask = table->route_masks[family][tagged];
	u64 seed = table->route_seed, hash;

	key->kind = (u64)frame->meta.origin * 4 + family;
	hash = (key->kind + nes_route_word(key, 0, frame->head, mask) +
		nes_route_word(key, 1, frame->head + 8, mask) +
		nes_route_word(key, 2, rest, mask)) *
	       seed;
	hash = nes_route_mix(hash, nes_route_word(key, 3, rest + 8, mask),
			     seed);
	hash = nes_route_mix(hash, nes_route_word(key, 4, rest + 16, mask),
			     seed);
	if (family == NES_FAMILY_IPV6) {
		hash = nes_route_mix(
			hash, nes_route_word(key, 5, rest + 24, mask), seed);
		hash = nes_route_mix(
			hash, nes_route_word(key, 6, rest + 32, mask), seed);
		hash = nes_route_mix(
			hash, nes_route_word(key, 7, rest + 40, mask), seed);
	}
	/* Whoever read a changed mask reads a changed generation. */
	smp_rmb();
	key->generation = nes_table_generation(table);
	return hash;
}

static __always_inline bool nes_route_has(const struct nes_route *route,
					  const struct nes_route_key *key,
					  enum nes_family family)
{
	const u64 *have = route->key.words, *want = key->words;

	return likely(route->key.generation == key->generation) &&
	       likely(route->key.kind == key->kind) &&
	       likely(have[0] == want[0]) && likely(have[1] == want[1]) &&
	       likely(have[2] == want[2]) && likely(have[3] == want[3]) &&
	       likely(have[4] == want[4]) &&
	       (family != NES_FAMILY_IPV6 ||
		(have[5] == want[5] && have[6] == want[6] &&
		 have[7] == want[7]));
}

static __always_inline void nes_route_set_key(struct nes_route *route,
					      const struct nes_route_key *key,
					      enum nes_family family)
{
	route->key.generation = key->generation;
	route->key.kind = key->kind;
	route->key.words[0] = key->words[0];
	route->key.words[1] = key->words[1];
	route->key.words[2] = key->words[2];
	route->key.words[3] = key->words[3];
	route->key.words[4] = key->words[4];
	if (family == NES_FAMILY_IPV6) {
		route->key.words[5] = key->words[5];
		route->key.words[6] = key->words[6];
		route->key.words[7] = key->words[7];
	}
}

static __always_inline const struct nes_route *
nes_route_find(struct nes_table *table, struct nes_frame *frame,
	       enum nes_family family, bool tagged, const u8 *rest)
{
	struct nes_route_key key __uninitialized;
	u64 hash = nes_route_key(table, frame, family, tagged, rest, &key);
	struct nes_route *route;

	route = nes_route_at(nes_route_slot(hash));
	if (nes_route_has(route, &key, family))
		return route;
	route = nes_route_at(nes_route_slot(hash * table->route_seed));
	if (nes_route_has(route, &key, family))
		return route;

	nes_route_set_key(__this_cpu_read(nes_route_cache.next), &key, family);
	return nes_route_miss(table, frame, hash);
}

/* The frame's route, which lasts while the caller holds the cache's lock */
static __always_inline const struct nes_route *
nes_route(struct nes_table *table, struct nes_frame *frame)
{
	/* Where the key's words after the first two start */
	const u8 *rest = frame->head + ETH_HLEN;
	bool tagged = false;
	__be16 type;

	if (unlikely(frame->head_len < NES_ROUTE_MIN_LEN))
		goto no_key;
	type = get_unaligned((const __be16 *)rest - 1);
	if (unlikely(type != htons(ETH_P_IP)) && eth_type_vlan(type)) {
		tagged = true;
		rest += VLAN_HLEN;
		type = get_unaligned((const __be16 *)rest - 1);
	}

	/* Each call is compiled for its own family. */
	if (likely(type == htons(ETH_P_IP)))
		return nes_route_find(table, frame, NES_FAMILY_IPV4, tagged,
				      rest);
	if (type != htons(ETH_P_IPV6))
		return nes_route_find(table, frame, NES_FAMILY_OTHER, tagged,
				      rest - sizeof(type));
	if (frame->head_len >= NES_ROUTE_MIN_LEN6)
		return nes_route_find(table, frame, NES_FAMILY_IPV6, tagged,
				      rest);
no_key:
	__this_cpu_read(nes_route_cache.next)->key.kind = NES_FAMILIES;
	return nes_route_miss(table, frame, 0);
}

#endif
