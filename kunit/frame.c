// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <kunit/test.h>
#include <linux/ip.h>
#include <linux/udp.h>

#include "frame/checksum.h"

#define LEN 1000

KUNIT_DEFINE_ACTION_WRAPPER(free_skb, kfree_skb, struct sk_buff *);

/* UDP with right checksums, as eth_type_trans() leaves it */
static struct sk_buff *make_skb(struct kunit *test)
{
	struct sk_buff *skb = alloc_skb(LEN, GFP_KERNEL);
	u8 *bytes;
	int i;

	KUNIT_ASSERT_NOT_NULL(test, skb);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_skb, skb),
			0);
	bytes = skb_put(skb, LEN);
	for (i = 0; i < LEN; i++)
		bytes[i] = i * 7;
	put_unaligned_be32(ETH_P_IP << 16 | 0x4500, bytes + 12);
	put_unaligned_be16(LEN - ETH_HLEN, bytes + NES_PLAIN_IP + 2);
	put_unaligned_be32(IPPROTO_UDP, bytes + NES_PLAIN_IP + 6);
	nes_checksum_fill(bytes, LEN);
	skb_reset_mac_header(skb);
	skb_pull(skb, ETH_HLEN);
	return skb;
}

static bool checksum_ok(struct sk_buff *skb)
{
	struct nes_frame frame;

	if (!nes_frame_from_skb(&frame, skb))
		return false;
	nes_frame_parse(&frame);
	return nes_checksum_ok(&frame);
}

static void frame_carries_what_its_source_knew(struct kunit *test)
{
	struct sk_buff *skb = make_skb(test);
	struct nes_frame frame;

	skb->ip_summed = CHECKSUM_UNNECESSARY;
	skb_hwtstamps(skb)->hwtstamp = 99;
	KUNIT_ASSERT_TRUE(test, nes_frame_from_skb(&frame, skb));
	KUNIT_EXPECT_EQ(test, frame.len, LEN);
	KUNIT_EXPECT_EQ(test, frame.meta.csum, NES_CSUM_L4_VERIFIED);
	KUNIT_EXPECT_EQ(test, frame.meta.time, 0);

	nes_frame_from_buffer(&frame, skb_mac_header(skb), LEN);
	KUNIT_EXPECT_NULL(test,
			  memchr_inv(&frame.meta, 0,
				     offsetof(struct nes_frame_meta, sum)));
}

static void frame_uses_the_nics_sum(struct kunit *test)
{
	struct sk_buff *skb = make_skb(test);
	__wsum sum = csum_partial(skb->data, skb->len, 0);
	int tagged;

	skb->ip_summed = CHECKSUM_COMPLETE;
	for (tagged = 0; tagged < 2; tagged++) {
		/* A wrong sum is checked in software. */
		skb->csum = 0;
		KUNIT_EXPECT_TRUE(test, checksum_ok(skb));
		skb->data[500] ^= 1;
		KUNIT_EXPECT_FALSE(test, checksum_ok(skb));
		/* A right one is believed: the payload is not read. */
		skb->csum = sum;
		KUNIT_EXPECT_TRUE(test, checksum_ok(skb));
		skb->data[500] ^= 1;
		__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q), 5);
	}
}

static void frame_loses_its_fcs(struct kunit *test)
{
	struct nes_frame frame;

	KUNIT_ASSERT_TRUE(test, nes_frame_from_skb(&frame, make_skb(test)));
	nes_frame_strip_fcs(&frame);
	KUNIT_EXPECT_EQ(test, frame.len, LEN - ETH_FCS_LEN);
	KUNIT_EXPECT_EQ(test, frame.head_len, frame.len);

	nes_frame_from_buffer(&frame, frame.head, ETH_HLEN + 1);
	nes_frame_strip_fcs(&frame);
	KUNIT_EXPECT_GE(test, frame.len, ETH_HLEN);
}

/* For each size of linear part, with two fragments and a buffer across pages */
static void frame_in_fragments_reads_as_one(struct kunit *test)
{
	struct skb_shared_info *frags = kunit_kzalloc(test, sizeof(*frags),
						      GFP_KERNEL);
	u8 *out = kunit_kzalloc(test, 2 * PAGE_SIZE, GFP_KERNEL);
	const u8 *bytes = skb_mac_header(make_skb(test));
	void *pages[] = { out, out + PAGE_SIZE };
	const struct nes_span span = { pages, PAGE_SIZE - 333, LEN };
	const u32 cut = 701;
	struct nes_frame frame;
	u32 linear;

	KUNIT_ASSERT_TRUE(test, frags && out);
	frags->nr_frags = 2;
	skb_frag_fill_page_desc(&frags->frags[1], virt_to_page(bytes + cut),
				offset_in_page(bytes + cut), LEN - cut);
	for (linear = ETH_HLEN; linear < cut; linear += 13) {
		skb_frag_fill_page_desc(&frags->frags[0],
					virt_to_page(bytes + linear),
					offset_in_page(bytes + linear),
					cut - linear);
		nes_frame_from_buffer(&frame, bytes, linear);
		nes_frame_add_frags(&frame, frags, LEN - linear);
		memset(out, 0, 2 * PAGE_SIZE);
		KUNIT_ASSERT_EQ(test, nes_frame_scatter(&frame, &span), 0);
		KUNIT_EXPECT_MEMEQ(test, out + span.offset, bytes, LEN);
		nes_frame_parse(&frame);
		KUNIT_ASSERT_TRUE(test, nes_checksum_ok(&frame));
	}
}

/* Behind many tags, UDP's header may end past the bytes that are gathered. */
static void frame_is_not_read_past_its_window(struct kunit *test)
{
	struct skb_shared_info *frags = kunit_kzalloc(test, sizeof(*frags),
						      GFP_KERNEL);
	u8 *bytes = kunit_kzalloc(test, 2 * LEN, GFP_KERNEL);
	const u8 *plain = skb_mac_header(make_skb(test));
	struct nes_frame frame;
	u32 at;

	KUNIT_ASSERT_TRUE(test, frags && bytes);
	frags->nr_frags = 1;
	for (at = 0; at < NES_HEADER_WINDOW; at += VLAN_HLEN) {
		memcpy(bytes + 2 * ETH_ALEN + at, plain + 2 * ETH_ALEN,
		       LEN - 2 * ETH_ALEN);
		skb_frag_fill_page_desc(&frags->frags[0],
					virt_to_page(bytes + ETH_HLEN),
					offset_in_page(bytes + ETH_HLEN),
					LEN + at - ETH_HLEN);
		nes_frame_from_buffer(&frame, bytes, ETH_HLEN);
		nes_frame_add_frags(&frame, frags, LEN + at - ETH_HLEN);
		nes_frame_parse(&frame);
		KUNIT_EXPECT_EQ_MSG(test, nes_checksum_ok(&frame),
				    at + NES_PLAIN_PAYLOAD <= NES_HEADER_WINDOW,
				    "%u bytes of tags", at);
		put_unaligned_be32(ETH_P_8021Q << 16 | 5,
				   bytes + 2 * ETH_ALEN + at);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(frame_carries_what_its_source_knew),
	KUNIT_CASE(frame_uses_the_nics_sum),
	KUNIT_CASE(frame_loses_its_fcs),
	KUNIT_CASE(frame_in_fragments_reads_as_one),
	KUNIT_CASE(frame_is_not_read_past_its_window),
	{}
};

static struct kunit_suite suite = { .name = "nes_frame", .test_cases = cases };
kunit_test_suite(suite);
