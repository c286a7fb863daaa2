// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The queues here are disabled, so each frame that one gets is a counted drop. */
#include <kunit/test.h>
#include <linux/etherdevice.h>
#include <linux/ip.h>
#include <linux/prandom.h>

#include "caps.h"
#include "steer/route.h"
#include "steer/rules.h"

#define QPS 3

static const u8 group_mac[ETH_ALEN] = { 1, 0, 0x5e, 1, 2, 3 };

struct fixture {
	struct nes_port port;
	struct nes_table table;
	struct nes_cq cq;
	struct nes_rq rqs[QPS];
	struct nes_receiver receivers[QPS];
	struct nes_owner owners[QPS];
	struct nes_rule *rules[NES_MAX_WIDTH + 1];
	int rule_count;
};

static int steering_init(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);
	int i;

	KUNIT_ASSERT_NOT_NULL(test, f);
	/* It is in the initial namespace, where no socket has port 0. */
	f->port.netdev = alloc_etherdev(0);
	KUNIT_ASSERT_NOT_NULL(test, f->port.netdev);
	nes_bloom_init(&f->port.bloom);
	KUNIT_ASSERT_EQ(test, nes_table_init(&f->table, &f->port), 0);
	spin_lock_init(&f->cq.lock);
	for (i = 0; i < QPS; i++) {
		f->rqs[i].wq.cq = &f->cq;
		f->receivers[i].rq = &f->rqs[i];
		f->receivers[i].id = i;
		f->receivers[i].owner = &f->owners[i];
	}
	test->priv = f;
	return 0;
}

static unsigned int bloom_weight(const struct fixture *f)
{
	return bitmap_weight(f->port.bloom.bits, BIT(NES_BLOOM_BITS));
}

static void del_last(struct fixture *f)
{
	nes_table_del(&f->table, f->rules[--f->rule_count]);
}

static void steering_exit(struct kunit *test)
{
	struct fixture *f = test->priv;

	if (!f)
		return;
	while (f->rule_count)
		del_last(f);
	KUNIT_EXPECT_EQ(test, f->table.rules, 0);
	KUNIT_EXPECT_EQ(test, f->table.mask_count, 0);
	KUNIT_EXPECT_EQ(test, f->table.width, 0);
	KUNIT_EXPECT_TRUE(test, xa_empty(&f->table.by_id));
	KUNIT_EXPECT_TRUE(test,
			  bitmap_empty(f->table.owner_ids, NES_QPN_LIMIT));
	KUNIT_EXPECT_EQ(test, bloom_weight(f), 1);
	KUNIT_EXPECT_TRUE(test, test_bit(0, f->port.bloom.bits));
	nes_table_release(&f->table);
	free_netdev(f->port.netdev);
}

static int add(struct fixture *f, int qp, const struct nes_rule_spec *spec)
{
	const char *reason;
	struct nes_rule *rule = nes_table_add(&f->table, &f->receivers[qp],
					      spec, &reason);

	if (!IS_ERR(rule))
		f->rules[f->rule_count++] = rule;
	return PTR_ERR_OR_ZERO(rule);
}

/* To @top.1.2.3, which has group_mac */
static int add_group(struct fixture *f, int qp, u8 top)
{
	u8 gid[16] = { [10] = 0xff, 0xff, top, 1, 2, 3 };
	struct nes_rule_spec spec;
	struct nes_group group;

	nes_gid_decode(gid, &group);
	nes_group_spec(&group, 0, &spec);
	return add(f, qp, &spec);
}

/* It matches every frame of these tests, under a mask of its own. */
static int add_flow(struct fixture *f, int qp, s32 level, u32 flags)
{
	struct nes_rule_spec spec = { .action = { level, flags } };

	spec.mask.tos = f->rule_count + 1;
	return add(f, qp, &spec);
}

/* A digit for each QP, saying how many copies it got; then 'h' for the host */
static const char *steer(struct kunit *test, u8 top, u8 protocol)
{
	struct sk_buff *skb = alloc_skb(64, GFP_KERNEL);
	char *got = kunit_kzalloc(test, QPS + 2, GFP_KERNEL);
	struct fixture *f = test->priv;
	struct nes_frame frame;
	struct ethhdr *eth;
	struct iphdr *ip;
	int i;

	KUNIT_ASSERT_TRUE(test, skb && got);
	eth = skb_put_zero(skb, 60);
	memcpy(eth->h_dest, group_mac, ETH_ALEN);
	memset(eth->h_source, 0xaa, ETH_ALEN);
	eth->h_proto = htons(ETH_P_IP);
	skb_reset_mac_header(skb);
	ip = skb_pull(skb, ETH_HLEN);
	ip->version = 4;
	ip->ihl = 5;
	ip->protocol = protocol;
	ip->daddr = htonl((u32)top << 24 | 0x010203);

	local_bh_disable();
	rcu_read_lock();
	if (!nes_bloom_passes(&f->port.bloom, skb_mac_header(skb)) ||
	    !nes_frame_from_skb(&frame, skb) || !nes_steer(&f->table, &frame))
		got[QPS] = 'h';
	rcu_read_unlock();
	local_bh_enable();
	kfree_skb(skb);

	for (i = 0; i < QPS; i++) {
		u64_stats_t *count =
			&f->rqs[i].wq.counters.value[NES_RX_NOT_READY];

		got[i] = '0' + u64_stats_read(count);
		u64_stats_set(count, 0);
	}
	return got;
}

static void steering_groups(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "000h");
	KUNIT_ASSERT_EQ(test,
			add_group(f, 0, 239)	     ?:
				add_group(f, 1, 239) ?:
						       add_group(f, 2, 238),
			0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "110");
	KUNIT_EXPECT_STREQ(test, steer(test, 238, IPPROTO_UDP), "001");
	KUNIT_EXPECT_STREQ(test, steer(test, 237, IPPROTO_UDP), "000h");
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_IGMP), "000h");
	f->port.host_copy = NES_HOST_COPY_ON;
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "110h");
}

static void steering_levels(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_ASSERT_EQ(test, add_flow(f, 2, NES_LEVEL_DEFAULT, 0), 0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "001h");
	KUNIT_ASSERT_EQ(test, add_flow(f, 1, 5, NES_RULE_TRAP), 0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "010");
	KUNIT_ASSERT_EQ(test, add_flow(f, 0, 4, 0), 0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "110");
	KUNIT_ASSERT_EQ(test, add_flow(f, 2, 3, NES_RULE_TRAP | NES_RULE_DROP),
			0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "000");
}

static void steering_gives_a_qp_one_copy(struct kunit *test)
{
	struct fixture *f = test->priv;
	int i;

	for (i = 0; i < 4; i++)
		KUNIT_ASSERT_EQ(test, add_flow(f, i % 2, 0, NES_RULE_TRAP), 0);
	KUNIT_ASSERT_EQ(test, add_group(f, 0, 239), 0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "110");
}

static void steering_caps_masks_but_not_for_groups(struct kunit *test)
{
	struct fixture *f = test->priv;
	int i;

	for (i = 0; i < NES_MAX_MASKS; i++)
		KUNIT_ASSERT_EQ(test, add_flow(f, 0, 0, 0), 0);
	KUNIT_EXPECT_EQ(test, add_flow(f, 1, 0, 0), -ENOSPC);
	KUNIT_EXPECT_EQ(test, add_group(f, 2, 239), 0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "101");
}

static void steering_caps_the_rules_that_a_frame_can_meet(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct nes_rule_spec spec = {};
	int i;

	for (i = 0; i < NES_MAX_WIDTH; i++) {
		spec.mask.tos = 1 + i % 32;
		spec.action.level = i;
		KUNIT_ASSERT_EQ(test, add(f, 0, &spec), 0);
	}
	KUNIT_EXPECT_EQ(test, add(f, 1, &spec), -ENOSPC);
	KUNIT_EXPECT_EQ(test, add_flow(f, 1, 0, 0), -ENOSPC);
	spec.mask.tos = 0xff;
	KUNIT_EXPECT_EQ(test, add(f, 1, &spec), -ENOSPC);

	/* No frame has two values under one mask. */
	spec.mask.tos = 1;
	spec.value.tos = 1;
	KUNIT_EXPECT_EQ(test, add(f, 1, &spec), 0);
}

/* With this seed, a MAC's hash is its last two bytes, the low one first. */
static void fix_seed(struct fixture *f)
{
	f->port.bloom.mac_seed = BIT(16);
	f->port.bloom.seed = BIT(16);
}

static int add_mac(struct fixture *f, u8 first, u16 hash)
{
	struct nes_group group = { .kind = NES_GROUP_MAC, .mac = { first } };
	struct nes_rule_spec spec;

	put_unaligned_le16(hash, group.mac + 4);
	nes_group_spec(&group, 0, &spec);
	return add(f, 0, &spec);
}

/* 0 if the Bloom filter stops it, 1 if it passes in vain, 2 if it has a match */
static int bloom(struct fixture *f, u8 first, u16 hash)
{
	u8 frame[8] = { first, [6] = 0xaa, 0x55 };
	union nes_key key = {};
	bool matches;

	put_unaligned_le16(hash, frame + 4);
	if (!nes_bloom_passes(&f->port.bloom, frame))
		return 0;
	memcpy(key.dst_mac, frame, ETH_ALEN);
	rcu_read_lock();
	matches = nes_table_lookup(&f->table, &f->table.by_mac, &key);
	rcu_read_unlock();
	return 1 + matches;
}

static void steering_bloom_keeps_a_shared_bit(struct kunit *test)
{
	struct fixture *f = test->priv;

	fix_seed(f);
	KUNIT_ASSERT_EQ(test, add_mac(f, 1, 0x1231), 0);
	KUNIT_ASSERT_EQ(test, add_mac(f, 1, 0x1230), 0);
	KUNIT_EXPECT_EQ(test, bloom(f, 3, 0x1230), 1);
	KUNIT_ASSERT_EQ(test, add_mac(f, 3, 0x1230), 0);
	KUNIT_EXPECT_EQ(test, bloom(f, 3, 0x1230), 2);
	KUNIT_EXPECT_EQ(test, bloom_weight(f), 3);

	del_last(f);
	KUNIT_EXPECT_EQ(test, bloom(f, 1, 0x1230), 2);
	/* The match that stays in the bucket has another bit. */
	del_last(f);
	KUNIT_EXPECT_EQ(test, bloom(f, 1, 0x1230), 0);
	KUNIT_EXPECT_EQ(test, bloom(f, 1, 0x1231), 2);
}

static void steering_bloom_is_open_while_a_flow_exists(struct kunit *test)
{
	struct fixture *f = test->priv;

	fix_seed(f);
	/* A group whose bit is the flows' comes and goes. */
	KUNIT_ASSERT_EQ(test, add_mac(f, 1, 0), 0);
	del_last(f);

	KUNIT_EXPECT_EQ(test, bloom(f, 2, 7), 0);
	KUNIT_ASSERT_EQ(test, add_flow(f, 0, 0, 0) ?: add_flow(f, 1, 0, 0), 0);
	del_last(f);
	KUNIT_EXPECT_EQ(test, bloom(f, 2, 7), 1);
	del_last(f);
	KUNIT_EXPECT_EQ(test, bloom(f, 2, 7), 0);
}

static void steering_leaves_what_passes_the_bloom_in_vain(struct kunit *test)
{
	struct fixture *f = test->priv;

	fix_seed(f);
	KUNIT_ASSERT_EQ(test, add_mac(f, 3, get_unaligned_le16(group_mac + 4)),
			0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "000h");
}

static void steering_flow_and_group_share_a_match(struct kunit *test)
{
	struct nes_rule_spec spec = { .action.flags = NES_RULE_TRAP };
	struct fixture *f = test->priv;

	eth_broadcast_addr(spec.mask.dst_mac);
	memcpy(spec.value.dst_mac, group_mac, ETH_ALEN);
	KUNIT_ASSERT_EQ(test, add(f, 1, &spec) ?: add_group(f, 0, 239), 0);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "110");
	del_last(f);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "010");

	KUNIT_ASSERT_EQ(test, add_group(f, 0, 239), 0);
	swap(f->rules[0], f->rules[1]);
	del_last(f);
	KUNIT_EXPECT_STREQ(test, steer(test, 239, IPPROTO_UDP), "100");
}

/* The frames that the routes' tests start from: each family, without and with a tag */
#define BASES (2 * NES_FAMILIES)
#define BASE_LEN 80

struct trial {
	struct fixture *f;
	struct rnd_state random;
	u8 bases[BASES][BASE_LEN];
	struct nes_route *plain;
	struct nes_walk_space space;
	u64 frames;
};

static u32 below(struct trial *t, u32 limit)
{
	return prandom_u32_state(&t->random) % limit;
}

static void make_base(struct trial *t, u8 *frame, u32 family, bool tagged)
{
	static const u16 types[] = { ETH_P_IP, ETH_P_IPV6, ETH_P_802_EX1 };
	u8 *ip = frame + (tagged ? VLAN_ETH_HLEN : ETH_HLEN);

	prandom_bytes_state(&t->random, frame, BASE_LEN);
	memcpy(frame, group_mac, ETH_ALEN);
	put_unaligned_be32(ETH_P_8021Q << 16, frame + 2 * ETH_ALEN);
	put_unaligned_be16(types[family], ip - 2);
	if (family == NES_FAMILY_IPV6) {
		ip[6] = IPPROTO_UDP;
	} else {
		ip[0] = 0x45;
		put_unaligned_be32(IPPROTO_UDP, ip + 6);
	}
}

static struct trial *make_trial(struct kunit *test)
{
	struct nes_rss_req req = { .fields = NES_RSS_SRC_IPV4 |
					     NES_RSS_SRC_IPV6 |
					     NES_RSS_SRC_PORT_UDP };
	struct trial *t = kunit_kzalloc(test, sizeof(*t), GFP_KERNEL);
	struct nes_rss_table *table;
	struct nes_rss *rss;
	int i;

	table = kunit_kzalloc(test, struct_size(table, rqs, 2), GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, t && table);
	t->f = test->priv;
	t->plain = kunit_kzalloc(
		test, struct_size(t->plain, targets, NES_MAX_TARGETS + 1),
		GFP_KERNEL);
	prandom_seed_state(&t->random, 1);
	for (i = 0; i < BASES; i++)
		make_base(t, t->bases[i], i / 2, i % 2);

	prandom_bytes_state(&t->random, req.key, sizeof(req.key));
	table->mask = 1;
	table->rqs[0] = &t->f->rqs[0];
	table->rqs[1] = &t->f->rqs[1];
	rss = nes_rss_alloc(table, &req);
	KUNIT_ASSERT_TRUE(test, t->plain && rss);
	t->f->receivers[QPS - 1].rss = rss;
	return t;
}

/* A group or a flow that matches @base */
static void add_random_rule(struct trial *t, const u8 *base)
{
	struct nes_group group = { .kind = NES_GROUP_IPV4 };
	struct nes_rule_spec spec = {};
	struct nes_headers headers;
	int i;

	nes_classify(base, BASE_LEN, &headers);
	if (!below(t, 4)) {
		memcpy(group.mac, group_mac, ETH_ALEN);
		group.ip = headers.key.dst_ip;
		if (!below(t, 3))
			group.source = headers.key.src_ip;
		nes_group_spec(&group, below(t, 2) ? NES_ATTACH_SHARE : 0,
			       &spec);
	} else {
		for (i = below(t, 4); i; i--)
			((u8 *)&spec.mask)[below(t, sizeof(spec.mask))] =
				below(t, 2) ? 0xff : below(t, 256);
		for (i = 0; i < NES_KEY_WORDS; i++)
			spec.value.words[i] = headers.key.words[i] &
					      spec.mask.words[i];
		spec.action.level = below(t, 3);
		spec.action.tag = below(t, 100);
		spec.action.flags = below(t, 2) * NES_RULE_COUNT;
		if (below(t, 2))
			spec.action.flags |= NES_RULE_TRAP |
					     (below(t, 4) ? 0 : NES_RULE_DROP);
	}
	/* RSS puts the source in every key, so most tables go without it. */
	add(t->f, below(t, 12) ? below(t, QPS - 1) : QPS - 1, &spec);
}

/* Does the cache give what a plain walk does: receivers, tags, counters and verdict? */
static bool route_is_right(struct trial *t, const u8 *data, u32 len, u32 origin)
{
	const struct nes_route *cached, *plain = t->plain;
	struct nes_frame frame;
	size_t count;
	bool same;

	nes_frame_from_buffer(&frame, data, len);
	frame.meta.origin = origin;
	local_bh_disable();
	rcu_read_lock();
	local_lock_nested_bh(&nes_route_cache.lock);
	cached = nes_route(&t->f->table, &frame);
	nes_walk(&t->f->table, &frame, t->plain, &t->space);
	count = plain->end - plain->targets;
	same = cached->end - cached->targets == count &&
	       cached->claim == plain->claim &&
	       cached->verify == plain->verify &&
	       cached->heavy == plain->heavy &&
	       !memcmp(&cached->layout, &plain->layout,
		       sizeof(plain->layout)) &&
	       !memcmp(cached->targets, plain->targets,
		       count * sizeof(*plain->targets)) &&
	       (plain->claim != NES_CLAIM_SHARED ||
		!memcmp(&cached->watch, &plain->watch, sizeof(plain->watch)));
	local_unlock_nested_bh(&nes_route_cache.lock);
	rcu_read_unlock();
	local_bh_enable();
	t->frames++;
	return same;
}

/* Change some rules, and try frames that differ from a base by a bit. @cut leaves the key. */
static bool round_is_right(struct trial *t, u32 base, int cut)
{
	struct fixture *f = t->f;
	u8 *mask = (u8 *)f->table.route_masks[base / 2][base % 2],
	   frame[BASE_LEN];
	bool right = true;
	u8 saved = 0;
	int i;

	while (f->rule_count > 4) {
		i = below(t, f->rule_count);
		swap(f->rules[i], f->rules[f->rule_count - 1]);
		del_last(f);
	}
	add_random_rule(t, t->bases[base]);
	add_random_rule(t, t->bases[base]);
	if (cut >= 0)
		swap(mask[cut], saved);
	for (i = 0; i < 100 && right; i++) {
		memcpy(frame, t->bases[base], BASE_LEN);
		if (i)
			frame[below(t, 64)] ^= BIT(below(t, 8));
		right = route_is_right(
			t, frame,
			below(t, 8) ? BASE_LEN : ETH_HLEN + below(t, 66),
			below(t, 8) ? NES_FROM_WIRE : below(t, 4));
	}
	if (cut >= 0)
		mask[cut] = saved;
	return right;
}

static void end_trial(struct trial *t)
{
	while (t->f->rule_count)
		del_last(t->f);
	kvfree(t->f->receivers[QPS - 1].rss);
}

static void routes_agree_with_a_plain_walk(struct kunit *test)
{
	struct trial *t = make_trial(test);
	u64 misses = 0;
	int round, cpu;

	for (round = 0; round < 300; round++)
		KUNIT_EXPECT_TRUE_MSG(test,
				      round_is_right(t, round / 5 % BASES, -1),
				      "round %d", round);
	/* The test means little unless the cache answers often. */
	for_each_possible_cpu(cpu)
		misses += per_cpu_ptr(t->f->table.cpus, cpu)->route_misses;
	KUNIT_EXPECT_LT(test, misses, t->frames * 2 / 3);
	end_trial(t);
}

static void routes_test_catches_a_key_that_lacks_a_field(struct kunit *test)
{
	/* In IPv4's key: source MAC, IHL, TOS, fragment, TTL, addresses and ports */
	static const int cuts[] = { 9, 16, 17, 23, 24, 31, 35, 37, 39 };
	struct trial *t = make_trial(test);
	int i, round;

	for (i = 0; i < ARRAY_SIZE(cuts); i++) {
		for (round = 0; round < 300; round++)
			if (!round_is_right(t, 0, cuts[i]))
				break;
		KUNIT_EXPECT_LT_MSG(test, round, 300, "byte %d", cuts[i]);
	}
	end_trial(t);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(steering_groups),
	KUNIT_CASE(steering_levels),
	KUNIT_CASE(steering_gives_a_qp_one_copy),
	KUNIT_CASE(steering_caps_masks_but_not_for_groups),
	KUNIT_CASE(steering_caps_the_rules_that_a_frame_can_meet),
	KUNIT_CASE(steering_bloom_keeps_a_shared_bit),
	KUNIT_CASE(steering_bloom_is_open_while_a_flow_exists),
	KUNIT_CASE(steering_leaves_what_passes_the_bloom_in_vain),
	KUNIT_CASE(steering_flow_and_group_share_a_match),
	KUNIT_CASE(routes_agree_with_a_plain_walk),
	KUNIT_CASE(routes_test_catches_a_key_that_lacks_a_field),
	{}
};

static struct kunit_suite suite = {
	.name = "nes_steering",
	.init = steering_init,
	.exit = steering_exit,
	.test_cases = cases,
};
kunit_test_suite(suite);
