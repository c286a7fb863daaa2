// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Changing the steering table. Nothing here waits for a grace period. */
#include <linux/etherdevice.h>
#include <linux/random.h>
#include <net/ip.h>
#include <net/ipv6.h>

#include "steer/table.h"

static void nes_mask_init(struct nes_mask *mask, const union nes_key *key)
{
	u32 at;

	mask->key = *key;
	mask->seed = get_random_u64() | 1;
	for (at = 0; at < NES_KEY_WORDS; at++)
		if (key->words[at])
			mask->place[mask->count++] = at;
}

static void nes_mask_add(struct nes_table *table, struct nes_mask *mask,
			 const union nes_key *key)
{
	nes_mask_init(mask, key);
	list_add_tail_rcu(&mask->node, &table->masks);
}

/* These two last as long as the table, and count against no limit on masks. */
static bool nes_mask_is_builtin(const struct nes_table *table,
				const struct nes_mask *mask)
{
	return mask == &table->by_mac || mask == &table->joins;
}

static struct nes_mask *nes_mask_find(struct nes_table *table,
				      const union nes_key *key)
{
	struct nes_mask *mask;

	list_for_each_entry(mask, &table->masks, node)
		if (!memcmp(&mask->key, key, sizeof(*key)))
			return mask;
	return memcmp(&table->joins.key, key, sizeof(*key)) ? NULL :
							      &table->joins;
}

static struct nes_mask *nes_mask_get(struct nes_table *table,
				     const union nes_key *key)
{
	struct nes_mask *mask = nes_mask_find(table, key);

	if (!mask) {
		if (table->mask_count == NES_MAX_MASKS)
			return ERR_PTR(-ENOSPC);
		mask = kzalloc(sizeof(*mask), GFP_KERNEL_ACCOUNT);
		if (!mask)
			return ERR_PTR(-ENOMEM);
		nes_mask_add(table, mask, key);
		table->mask_count++;
	}
	WRITE_ONCE(mask->matches, mask->matches + 1);
	return mask;
}

static void nes_mask_put(struct nes_table *table, struct nes_mask *mask)
{
	WRITE_ONCE(mask->matches, mask->matches - 1);
	if (mask->matches || nes_mask_is_builtin(table, mask))
		return;
	list_del_rcu(&mask->node);
	table->mask_count--;
	table->width -= mask->width;
	kfree_rcu(mask, rcu);
}

/* The match for @spec's mask and value, if any rule has them. */
struct nes_match *nes_table_match(struct nes_table *table,
				  const struct nes_rule_spec *spec)
{
	struct nes_mask *mask = nes_mask_find(table, &spec->mask);
	struct nes_match *match;

	if (!mask)
		return NULL;
	rcu_read_lock();
	match = nes_table_lookup(table, mask, &spec->value);
	rcu_read_unlock();
	return match;
}

static unsigned long nes_match_hash(const struct nes_table *table,
				    const struct nes_match *match)
{
	return nes_mac_hash((const u8 *)match->value.words,
			    table->port->bloom.mac_seed);
}

static struct hlist_head *nes_mac_bucket(const struct nes_table *table,
					 unsigned long hash)
{
	return &table->macs[hash >> (NES_BLOOM_BITS - NES_MAC_BITS)];
}

static void nes_mac_add(struct nes_table *table, struct nes_match *match)
{
	unsigned long hash = nes_match_hash(table, match);

	hlist_add_head(&match->mac_node, nes_mac_bucket(table, hash));
	nes_bloom_set(&table->port->bloom, hash, true);
}

static void nes_mac_del(struct nes_table *table, struct nes_match *match)
{
	unsigned long hash = nes_match_hash(table, match);
	const struct nes_match *other;

	hlist_del(&match->mac_node);
	hlist_for_each_entry(other, nes_mac_bucket(table, hash), mac_node)
		if (nes_match_hash(table, other) == hash)
			return;
	nes_bloom_set(&table->port->bloom, hash, false);
}

static struct nes_match *nes_match_new(struct nes_table *table,
				       const struct nes_rule_spec *spec)
{
	struct nes_match *match;
	struct nes_mask *mask;
	int err;

	mask = nes_mask_get(table, &spec->mask);
	if (IS_ERR(mask))
		return ERR_CAST(mask);
	match = kzalloc(sizeof(*match), GFP_KERNEL_ACCOUNT);
	if (!match) {
		err = -ENOMEM;
		goto err_put;
	}

	INIT_LIST_HEAD(&match->rules);
	match->value = spec->value;
	nes_probe_init(&match->probe, mask, &match->value);
	err = rhashtable_insert_fast(&table->matches, &match->node,
				     nes_match_params);
	if (err)
		goto err_free;
	if (mask == &table->by_mac)
		nes_mac_add(table, match);
	return match;

err_free:
	kfree(match);
err_put:
	nes_mask_put(table, mask);
	return ERR_PTR(err);
}

static void nes_match_free(struct nes_table *table, struct nes_match *match)
{
	if (match->probe.mask == &table->by_mac)
		nes_mac_del(table, match);
	rhashtable_remove_fast(&table->matches, &match->node, nes_match_params);
	nes_mask_put(table, (struct nes_mask *)match->probe.mask);
	kfree_rcu(match, rcu);
}

/* The rule that @receiver already has for exactly this, if any. */
struct nes_rule *nes_table_find(struct nes_table *table,
				const struct nes_receiver *receiver,
				const struct nes_rule_spec *spec)
{
	struct nes_match *match = nes_table_match(table, spec);
	struct nes_rule *rule;

	if (!match)
		return NULL;
	list_for_each_entry(rule, &match->rules, node)
		if (rule->receiver == receiver &&
		    !memcmp(&rule->action, &spec->action,
			    sizeof(spec->action)) &&
		    !memcmp(&rule->group, &spec->group, sizeof(spec->group)))
			return rule;
	return NULL;
}

static void nes_table_count(struct nes_table *table,
			    const struct nes_rule *rule, int change)
{
	rule->match->count += change;
	table->rules += change;
	table->source_rules += nes_group_has_source(&rule->group) ? change : 0;
	table->rss_rules += rule->receiver->rss ? change : 0;
	if (rule->group.kind)
		return;
	WRITE_ONCE(table->flows, table->flows + change);
	nes_bloom_open(&table->port->bloom, table->flows);
}

/* Every field on which a walk can depend, beyond those that all routes' keys have */
static void nes_table_fields(const struct nes_table *table,
			     union nes_key *fields)
{
	const struct nes_mask *mask;
	u32 i;

	memset(fields, 0, sizeof(*fields));
	list_for_each_entry(mask, &table->masks, node)
		for (i = 0; i < NES_KEY_WORDS; i++)
			fields->words[i] |= mask->key.words[i];
	if (table->source_rules || table->rss_rules)
		memset(&fields->src_ip, 0xff, sizeof(fields->src_ip));
	if (table->rss_rules)
		fields->src_port = htons(U16_MAX);
}

/* The bytes of a route's key, in the order in which nes_route_key() reads them */
struct nes_route_bytes {
	struct ethhdr eth;
	__be16 tci;
	union {
		__be16 type;
		struct {
			struct iphdr ip;
			struct udphdr udp;
		} four;
		struct {
			struct ipv6hdr ip;
			struct udphdr udp;
		} six;
	};
};

/* Every key has the destination, the VLAN id, and all that places a header. */
static void nes_route_mask(u64 *words, const union nes_key *fields,
			   enum nes_family family, bool tagged)
{
	const struct udphdr ports = { fields->src_port, htons(U16_MAX) };
	struct nes_route_bytes mask;

	memset(&mask, 0, sizeof(mask));
	eth_broadcast_addr(mask.eth.h_dest);
	memcpy(mask.eth.h_source, fields->src_mac, ETH_ALEN);
	mask.eth.h_proto = htons(U16_MAX);
	if (tagged)
		mask.tci = fields->vlan_tci | htons(VLAN_VID_MASK);

	if (family == NES_FAMILY_IPV4) {
		mask.four.ip.ihl = 0xf;
		mask.four.ip.tos = fields->tos;
		mask.four.ip.frag_off = htons(IP_MF | IP_OFFSET |
					      (fields->ip_flags ? IP_DF : 0));
		mask.four.ip.ttl = fields->ttl;
		mask.four.ip.protocol = U8_MAX;
		mask.four.ip.saddr = fields->src_ip.s6_addr32[3];
		mask.four.ip.daddr = htonl(U32_MAX);
		mask.four.udp = ports;
	} else if (family == NES_FAMILY_IPV6) {
		put_unaligned(htonl(fields->tos << 20) | (fields->flow_label &
							  IPV6_FLOWLABEL_MASK),
			      (__be32 *)&mask.six.ip);
		mask.six.ip.nexthdr = U8_MAX;
		mask.six.ip.hop_limit = fields->ttl;
		mask.six.ip.saddr = fields->src_ip;
		memset(&mask.six.ip.daddr, 0xff, sizeof(mask.six.ip.daddr));
		mask.six.udp = ports;
	} else {
		mask.type = htons(U16_MAX);
	}
	BUILD_BUG_ON(sizeof(mask) != NES_ROUTE_WORDS * sizeof(*words));
	memcpy(words, &mask, sizeof(mask));
}

/* No route is used or kept from here until nes_table_end_change(). */
static void nes_table_begin_change(struct nes_table *table)
{
	atomic64_inc(&table->generation);
	/* Pairs with the barrier in nes_route_key(). */
	smp_mb__after_atomic();
}

static void nes_table_end_change(struct nes_table *table)
{
	union nes_key fields;
	u32 family, tagged;

	nes_table_fields(table, &fields);
	if (memcmp(&fields, &table->fields, sizeof(fields))) {
		table->fields = fields;
		for (family = 0; family < NES_FAMILIES; family++)
			for (tagged = 0; tagged < 2; tagged++)
				nes_route_mask(
					table->route_masks[family][tagged],
					&fields, family, tagged);
	}
	/* Whoever reads the even generation reads the changed rules and masks. */
	smp_mb__before_atomic();
	atomic64_inc(&table->generation);
}

/* The first rule of a later level, or the list's head. */
static struct list_head *nes_match_after(struct nes_match *match, s32 level)
{
	struct nes_rule *rule;

	list_for_each_entry(rule, &match->rules, node)
		if (rule->action.level > level)
			return &rule->node;
	return &match->rules;
}

/* Make room for one more rule in @match. */
static bool nes_match_widen(struct nes_table *table, struct nes_match *match)
{
	struct nes_mask *mask = (struct nes_mask *)match->probe.mask;

	if (match->count == NES_MAX_FANOUT)
		return false;
	if (match->count < mask->width)
		return true;
	if (!nes_mask_is_builtin(table, mask)) {
		if (table->width == NES_MAX_WIDTH)
			return false;
		table->width++;
	}
	mask->width++;
	return true;
}

static void nes_table_report_fanout(struct nes_table *table)
{
	WRITE_ONCE(table->port->fanout,
		   min(table->rules, table->width + table->by_mac.width));
}

/* An owner with a rule has a receiver, so there are enough ids. */
static u32 nes_owner_get(struct nes_table *table, struct nes_owner *owner)
{
	if (!owner->rules++) {
		owner->id = find_first_zero_bit(table->owner_ids,
						NES_QPN_LIMIT - 1);
		__set_bit(owner->id, table->owner_ids);
	}
	return owner->id;
}

static void nes_owner_put(struct nes_table *table, struct nes_owner *owner)
{
	if (!--owner->rules)
		__clear_bit(owner->id, table->owner_ids);
}

static void nes_rule_free(struct rcu_head *rcu)
{
	struct nes_rule *rule = container_of(rcu, struct nes_rule, rcu);

	free_percpu(rule->stats);
	kfree(rule);
}

/* A rule that dumps can see, and frames cannot yet */
static struct nes_rule *nes_rule_new(struct nes_table *table,
				     struct nes_receiver *receiver,
				     const struct nes_rule_spec *spec,
				     struct nes_match *match)
{
	struct nes_rule *rule = kzalloc(sizeof(*rule), GFP_KERNEL_ACCOUNT);

	if (!rule)
		return NULL;
	rule->receiver = receiver;
	rule->action = spec->action;
	rule->group = spec->group;
	rule->match = match;
	rule->users = 1;
	rule->owner_id = nes_owner_get(table, receiver->owner);
	rule->stats = alloc_percpu_gfp(struct nes_rule_stats,
				       GFP_KERNEL_ACCOUNT | __GFP_NOWARN);

	if (rule->stats &&
	    xa_alloc_cyclic(&table->by_id, &rule->id, rule, xa_limit_31b,
			    &table->next_id, GFP_KERNEL) >= 0)
		return rule;
	nes_owner_put(table, receiver->owner);
	nes_rule_free(&rule->rcu);
	return NULL;
}

/* On failure @reason says why, unless it is for lack of memory. */
struct nes_rule *nes_table_add(struct nes_table *table,
			       struct nes_receiver *receiver,
			       const struct nes_rule_spec *spec,
			       const char **reason)
{
	struct nes_match *match = nes_table_match(table, spec);
	struct nes_rule *rule;
	int err;

	if (table->rules == NES_MAX_RULES) {
		*reason = "the device has too many rules";
		return ERR_PTR(-ENOSPC);
	}

	match = match ?: nes_match_new(table, spec);
	if (IS_ERR(match)) {
		if (PTR_ERR(match) == -ENOSPC)
			*reason = "the device has too many distinct masks";
		return ERR_CAST(match);
	}
	if (!nes_match_widen(table, match)) {
		*reason = "one frame could match too many rules";
		err = -ENOSPC;
		goto err_match;
	}
	rule = nes_rule_new(table, receiver, spec, match);
	if (!rule) {
		err = -ENOMEM;
		goto err_match;
	}

	nes_table_begin_change(table);
	list_add_tail_rcu(&rule->node,
			  nes_match_after(match, spec->action.level));
	nes_table_count(table, rule, 1);
	nes_table_end_change(table);
	nes_table_report_fanout(table);
	return rule;

err_match:
	if (!match->count)
		nes_match_free(table, match);
	return ERR_PTR(err);
}

void nes_table_unlink(struct nes_table *table, struct nes_rule *rule)
{
	xa_erase(&table->by_id, rule->id);
	nes_table_begin_change(table);
	list_del_rcu(&rule->node);
	nes_owner_put(table, rule->receiver->owner);
	nes_table_count(table, rule, -1);
	if (!rule->match->count)
		nes_match_free(table, rule->match);
	nes_table_end_change(table);
	nes_table_report_fanout(table);
}

/* It is unlinked, and goes after a grace period. */
void nes_rule_retire(struct nes_rule *rule)
{
	call_rcu(&rule->rcu, nes_rule_free);
}

void nes_table_del(struct nes_table *table, struct nes_rule *rule)
{
	nes_table_unlink(table, rule);
	nes_rule_retire(rule);
}

/* @table is zeroed, and @port has its Bloom filter. */
int nes_table_init(struct nes_table *table, struct nes_port *port)
{
	union nes_key key = {};
	int err;

	INIT_LIST_HEAD(&table->masks);
	eth_broadcast_addr(key.dst_mac);
	nes_mask_add(table, &table->by_mac, &key);
	nes_join_mask(&key);
	nes_mask_init(&table->joins, &key);
	xa_init_flags(&table->by_id, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	table->port = port;
	mutex_init(&table->lock);

	/* Tables share the caches, and only their generations tell their routes apart. */
	atomic64_set(&table->generation, get_random_u64() & ~1ULL);
	table->route_seed = get_random_u64() | 1;
	nes_table_begin_change(table);
	nes_table_end_change(table);

	table->cpus = alloc_percpu(struct nes_table_cpu);
	table->macs = kvcalloc(BIT(NES_MAC_BITS), sizeof(*table->macs),
			       GFP_KERNEL);
	err = -ENOMEM;
	if (table->cpus && table->macs)
		err = rhashtable_init(&table->matches, &nes_match_params);
	if (err) {
		kvfree(table->macs);
		free_percpu(table->cpus);
	}
	return err;
}

/* The table is empty and has no readers. */
void nes_table_release(struct nes_table *table)
{
	xa_destroy(&table->by_id);
	rhashtable_destroy(&table->matches);
	kvfree(table->macs);
	free_percpu(table->cpus);
	mutex_destroy(&table->lock);
}
