// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Direct receive. The suites turn the setting on for the tests named direct_. */
#include <inttypes.h>
#include <netinet/in.h>

#include "direct.h"
#include "libnes/nes.h"

static void expect_written(const char *log, const void *at, int len)
{
	char line[64];

	snprintf(line, sizeof(line), " 0x%" PRIx64 " %d\n", physical(at), len);
	if (!strstr(log, line))
		FAIL("the card did not write%s", line);
}

TEST(direct_card_writes_the_users_own_pages)
{
	struct ep *to = ep_open(rx_dev), *from = ep_open(tx_dev);
	struct frame frame = udp_frame(GROUP, 1, 959, 1);
	uint8_t *at = to->memory + PAGE - 333;
	struct ibv_sge sge = ep_sge(to, at, 1500);
	uint64_t before = direct_frames();
	struct ibv_wc wc;
	const char *log;

	EQUAL(post_recv(to->qp, 7, &sge, 1), 0);
	EQUAL(attach(to->qp, GROUP), 0);
	send_frame(from, frame);
	wc = next_wc(to->rcq);
	EQUAL(wc.status, IBV_WC_SUCCESS);
	EQUAL(wc.wr_id, 7);
	EQUAL(wc.byte_len, frame.len);
	CHECK(wc.wc_flags & IBV_WC_IP_CSUM_OK);
	CHECK(!memcmp(at, frame.data, frame.len));

	log = model_log("receives");
	expect_written(log, at, 333);
	expect_written(log, at + 333, 668);
	EQUAL(direct_frames(), before + 1);
}

TEST(direct_takes_every_kind_of_frame)
{
	struct ep *to = listener(GROUP), *from = ep_open(tx_dev);
	struct frame bad = udp_frame(GROUP, 1, 100, 0);

	cross_directly(from, to, GROUP, 100);
	cross_direct(from, to, raw_frame(GROUP_MAC, 60, 2));
	bad.data[50] ^= 1;
	send_frame(from, bad);
	CHECK(!(expect_frame(to, bad).wc_flags & IBV_WC_IP_CSUM_OK));

	/* Only an attach by MAC gets a VLAN's frames. */
	send_frame(from, with_tag(bad, 0x6005));
	cross(from, to, udp_frame(GROUP, 1, 100, 3));
	to = listener("01:00:5e:04:01:02");
	cross_direct(from, to,
		     with_tag(udp_frame("239.4.1.2", 1, 1472, 1), 0x6005));
}

TEST(direct_qp_that_posts_after_its_attach_loses_nothing)
{
	struct ep *to = ep_open(rx_dev, .depth = 256), *from;
	struct frame frame = udp_frame(GROUP, 1, 20, 0);
	uint64_t before, drains;

	/* Leave the queue as a direct QP leaves it, with no drain under way. */
	post_buffers(to, 1);
	EQUAL(attach(to->qp, GROUP), 0);
	ep_close(to);
	drains = model_count("card1.drains");
	before = direct_frames();

	to = ep_open(rx_dev, .depth = 256);
	from = ep_open(tx_dev, .depth = 256);
	EQUAL(attach(to->qp, GROUP), 0);
	post_buffers(to, to->depth);
	send_burst(from, frame, 200);
	for (int i = 0; i < 200; i++)
		expect_frame(to, frame);
	EQUAL(direct_frames(), before + 200 - 8);
	EQUAL(model_count("card1.drains"), drains);
}

TEST(direct_serves_four_qps)
{
	static const char *const groups[] = { "239.4.0.1", "239.4.1.2",
					      "239.4.1.3", "239.4.1.4" };
	struct ep *from = ep_open(tx_dev), *to[4], *fifth;
	uint64_t before;

	for (int i = 0; i < 4; i++)
		to[i] = listener(groups[i]);
	fifth = listener("239.4.1.5");
	for (int i = 0; i < 4; i++)
		cross_directly(from, to[i], groups[i], 2);
	before = direct_frames();
	cross(from, fifth, udp_frame("239.4.1.5", 1, 100, 0));
	EQUAL(direct_frames(), before);
}

/* The third QP shares a NIC with the first, which gets what the hash cannot place. */
TEST(direct_second_queue_of_a_nic_loses_nothing_of_its_mac)
{
	struct ep *first = listener("239.4.1.2"), *from = ep_open(tx_dev);
	struct ep *third;

	ep_open(rx_dev);
	third = listener(GROUP_MAC);
	cross_directly(from, third, GROUP, 2);
	cross(from, third, raw_frame(GROUP_MAC, 64, 0));
	cross(from, third, udp_frame(GROUP, 1, 100, 1));
	cross(from, first, udp_frame("239.4.1.2", 1, 100, 2));
	expect_empty(third->rcq);
}

/* Send a burst, and return whether the interface's queue got copies of it. */
static bool group_is_copied(struct ep *from, struct ep *to, const char *group)
{
	struct frame frame = udp_frame(group, 1, 100, 0);
	uint64_t copies = netdev_frames(), before = direct_frames();

	send_burst(from, frame, 16);
	send_frame(from, frame);
	for (int i = 0; i < 17; i++)
		expect_frame(to, frame);
	EQUAL(direct_frames(), before + 17);
	return netdev_frames() >= copies + 17;
}

static bool burst_is_copied(struct ep *from, struct ep *to)
{
	return group_is_copied(from, to, GROUP);
}

/* A socket joins such a group, and its reference to the MAC is not the host's. */
TEST(direct_source_specific_range_is_not_copied)
{
	struct ep *to = listener("232.4.0.1"), *from = ep_open(tx_dev);

	CHECK(!group_is_copied(from, to, "232.4.0.1"));
}

static struct ibv_flow *add_flow(struct ep *ep, enum ibv_flow_attr_type type)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_eth eth;
	} flow = {
		.attr = { .type = type, .size = sizeof(flow.attr), .port = 1 },
		.eth = { .type = IBV_FLOW_SPEC_ETH, .size = sizeof(flow.eth) },
	};

	if (type == IBV_FLOW_ATTR_NORMAL) {
		flow.attr.size = sizeof(flow);
		flow.attr.num_of_specs = 1;
		parse_mac(GROUP_MAC, flow.eth.val.dst_mac);
		memset(flow.eth.mask.dst_mac, 0xff, 6);
	}
	return ibv_create_flow(ep->qp, &flow.attr);
}

/* A sniffer gets the hub's other frames too. */
static void expect_among(struct ep *ep, struct frame wanted, int count)
{
	while (count) {
		struct ibv_wc wc = next_wc(ep->rcq);

		count -= wc.byte_len == wanted.len &&
			 !memcmp(ep_buffer(ep, wc.wr_id), wanted.data,
				 wanted.len);
		post_buffers(ep, 1);
	}
}

TEST(direct_group_reaches_others_by_a_copy_of_the_cards)
{
	struct ep *to = listener(GROUP), *from = ep_open(tx_dev), *other;
	struct frame frame = udp_frame(GROUP, 1, 100, 0);
	static const int types[] = { IBV_FLOW_ATTR_NORMAL,
				     IBV_FLOW_ATTR_SNIFFER };

	/* The third QP has the first one's NIC, and so cannot have its group. */
	ep_open(rx_dev);
	CHECK(!burst_is_copied(from, to));
	other = listener(GROUP);
	CHECK(burst_is_copied(from, to));
	expect_among(other, frame, 17);
	EQUAL(detach(other->qp, GROUP), 0);
	CHECK(!burst_is_copied(from, to));

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct ibv_flow *flow = add_flow(other, types[i]);

		CHECK(flow && burst_is_copied(from, to));
		expect_among(other, frame, 17);
		EQUAL(ibv_destroy_flow(flow), 0);
	}
	CHECK(!burst_is_copied(from, to));
	expect_empty(to->rcq);
}

TEST(direct_group_reaches_two_owners)
{
	struct ep *one = listener(GROUP), *two = listener(GROUP);
	uint64_t before = direct_frames();

	cross(ep_open(tx_dev), one, udp_frame(GROUP, 1, 100, 0));
	expect_frame(two, udp_frame(GROUP, 1, 100, 0));
	EQUAL(direct_frames(), before + 2);
}

TEST(direct_group_reaches_the_host)
{
	struct ep *to = listener(GROUP), *from = ep_open(tx_dev);
	const char *interface = interface_of(rx_dev);
	struct frame alias = udp_frame(ALIAS, 1, 100, 1);
	int fd = host_socket(GROUP);

	CHECK(!burst_is_copied(from, to));
	set_link("host_copy", true);
	cross_direct(from, to, udp_frame(GROUP, 1, 100, 0));
	set_link("host_copy", false);
	expect_datagram(fd, udp_frame(GROUP, 1, 100, 0));

	sh("ip link add vlan5 link %s up type vlan id 5 && ip maddr add %s dev vlan5",
	   interface, GROUP_MAC);
	CHECK(burst_is_copied(from, to));
	sh("ip link del vlan5");
	CHECK(!burst_is_copied(from, to));

	fd = host_socket(ALIAS);
	send_frame(from, alias);
	expect_datagram(fd, alias);
	expect_empty(to->rcq);
}

TEST(direct_frame_for_another_group_keeps_requests_in_order)
{
	struct ep *to = listener(GROUP), *from = ep_open(tx_dev);
	uint64_t strays = statistic(rx_dev, "rx_ima_strays");

	for (uint32_t i = 0; i < 2 * to->depth; i++) {
		struct frame frame = udp_frame(GROUP, 1, 100 + i, i);

		if (i == 1 || i == 2)
			send_frame(from, udp_frame(ALIAS, 1, 1000, i));
		send_frame(from, frame);
		EQUAL(expect_frame(to, frame).wr_id, i);
	}
	EQUAL(statistic(rx_dev, "rx_ima_strays"), strays + 2);
	cross_directly(from, to, GROUP, 3);
}

TEST(direct_group_answers_a_query)
{
	struct ep *to = listener(GROUP), *from = ep_open(tx_dev);
	struct frame query = udp_frame(GROUP, 1, 0, 0);
	struct ibv_wc wc;

	/* The join's own reports are over within two seconds. */
	sleep(3);
	post_buffers(from, from->depth);
	EQUAL(attach(from->qp, "01:00:5e:00:00:16"), 0);
	query.data[23] = IPPROTO_IGMP;
	query.data[34] = 0x11;
	send_frame(from, query);
	do
		wc = next_wc(from->rcq);
	while (!memmem(ep_buffer(from, wc.wr_id), wc.byte_len, query.data + 30,
		       4));
	expect_empty(to->rcq);
}

/* The card discards for itself while an earlier queue is being drained. */
static uint64_t dropped(void)
{
	return counter(rx_dev, "rx_no_buffer") +
	       statistic(rx_dev, "rx_ima_discards");
}

/* More frames than a receive ring of the card holds */
TEST(direct_qp_with_no_buffers_loses_only_its_own_frames)
{
	struct ep *idle = ep_open(rx_dev), *to = listener("239.4.1.2");
	struct ep *from = ep_open(tx_dev, .depth = 1024, .slot = 256);
	uint64_t drops = dropped();

	post_buffers(idle, 4);
	EQUAL(attach(idle->qp, GROUP), 0);
	send_burst(from, udp_frame(GROUP, 1, 20, 0), 704);
	cross(from, to, udp_frame("239.4.1.2", 1, 20, 1));
	AWAIT(dropped() == drops + 700);
	cross_direct(from, to, udp_frame("239.4.1.2", 1, 20, 2));
	EQUAL(model_count("card1.port0.waiting"), 0);
	CHECK(model_count("card1.qp20.buffers_posted"));

	/* The driver's own buffers are first in the ring, and lose nothing. */
	for (int i = 0; i < 4; i++)
		expect_frame(idle, udp_frame(GROUP, 1, 20, 0));
	post_buffers(idle, idle->depth - 4);
	for (int i = 0; i < 140; i++)
		cross(from, idle, udp_frame(GROUP, 1, 20, i));
	cross_directly(from, idle, GROUP, 3);
}

/* The card takes a buffer of up to four pieces, and of 60 bytes or more. */
TEST(direct_buffer_that_the_card_cannot_take_is_served_in_order)
{
	struct ep *to = ep_open(rx_dev), *from = ep_open(tx_dev);
	static const int counts[] = { 1, 3, 2, 4, 1 };
	uint64_t before = direct_frames();

	for (size_t n = 0; n < ARRAY_SIZE(counts); n++) {
		struct ibv_sge sges[4];

		for (int i = 0; i < counts[n]; i++)
			sges[i] = ep_sge(
				to, to->memory + (4 * n + i + 1) * PAGE - 50,
				100);
		EQUAL(post_recv(to->qp, n, sges, counts[n]), 0);
	}
	EQUAL(attach(to->qp, GROUP), 0);
	for (size_t n = 0; n < ARRAY_SIZE(counts); n++) {
		struct frame frame = udp_frame(GROUP, 1, 100 * counts[n] - 42,
					       n);
		struct ibv_wc wc;

		send_frame(from, frame);
		wc = next_wc(to->rcq);
		EQUAL(wc.status, IBV_WC_SUCCESS);
		EQUAL(wc.wr_id, n);
		for (int i = 0; i < counts[n]; i++)
			CHECK(!memcmp(to->memory + (4 * n + i + 1) * PAGE - 50,
				      frame.data + 100 * i, 100));
	}
	EQUAL(direct_frames(), before + 3);
}

TEST(direct_frame_that_is_too_long_fills_its_buffer_and_no_more)
{
	struct ep *to = ep_open(rx_dev, .slot = 200), *from = ep_open(tx_dev);
	struct frame frame = udp_frame(GROUP, 1, 300, 1);
	uint64_t before = counter(rx_dev, "rx_too_long");

	post_buffers(to, 2);
	EQUAL(attach(to->qp, GROUP), 0);
	send_frame(from, frame);
	EQUAL(next_wc(to->rcq).status, IBV_WC_LOC_LEN_ERR);
	CHECK(!memcmp(to->memory, frame.data, 200));
	expect_zeros(to->memory + 200, 200);
	EQUAL(counter(rx_dev, "rx_too_long"), before + 1);
	cross_direct(from, to, udp_frame(GROUP, 1, 158, 2));
}

TEST(direct_overrun_uses_up_one_request)
{
	struct ep *to = ep_open(rx_dev, .cqe = 3), *from = ep_open(tx_dev);

	/* The CQ holds four. */
	post_buffers(to, 5);
	EQUAL(attach(to->qp, GROUP), 0);
	for (int i = 0; i < 5; i++)
		send_frame(from, udp_frame(GROUP, 1, 100, i));
	EQUAL(next_event(to->context), IBV_EVENT_CQ_ERR);
	EQUAL(((struct nes_qp *)to->qp)->rq.ring.header->consumer, 5);
}

TEST(direct_card_is_not_believed_about_a_bad_frame)
{
	struct ep *to = listener(GROUP), *from = ep_open(tx_dev);
	uint64_t bad = statistic(rx_dev, "rx_bad_length");

	tell("card1 bad-length");
	send_frame(from, udp_frame(GROUP, 1, 100, 0));
	cross(from, to, udp_frame(GROUP, 1, 100, 1));
	EQUAL(statistic(rx_dev, "rx_bad_length"), bad + 1);
}

TEST(direct_qp_gets_frames_from_steering_in_order)
{
	struct ep *to = listener(GROUP), *from = ep_open(tx_dev);
	struct ep *local = ep_open(rx_dev);
	uint64_t before;

	cross_directly(from, to, GROUP, 1);
	before = direct_frames();
	for (int i = 0; i < 3; i++)
		send_frame(local, udp_frame(GROUP, 1, 100, i));
	for (int i = 0; i < 3; i++)
		EQUAL(expect_frame(to, udp_frame(GROUP, 1, 100, i)).wr_id,
		      1 + i);
	for (int i = 0; i < 20; i++)
		cross(i % 2 ? local : from, to, udp_frame(GROUP, 1, 100, i));
	EQUAL(direct_frames(), before);
}

TEST(direct_carries_jumbo_frames_after_a_change_of_mtu)
{
	static const char set_mtu[] = "ip link set %s mtu %d";
	struct ep *to = ep_open(rx_dev, .slot = FRAME_MAX),
		  *from = ep_open(tx_dev, .slot = FRAME_MAX);

	post_buffers(to, to->depth);
	EQUAL(attach(to->qp, GROUP), 0);
	for (int mtu = 9000; mtu > 0; mtu -= 7500) {
		sh(set_mtu, interface_of(rx_dev), mtu);
		sh(set_mtu, interface_of(tx_dev), mtu);
		for (int i = 0; i < 8; i++)
			cross(from, to, udp_frame(GROUP, 1, mtu - 28, i));
		await_direct(from, to);
		cross_direct(from, to, udp_frame(GROUP, 1, mtu - 28, 9));
	}
}

TEST(direct_setting_ends_the_lending)
{
	struct ep *to = listener(GROUP), *from = ep_open(tx_dev);
	uint64_t before = direct_frames();

	set_link("direct_receive", false);
	for (uint32_t i = 0; i < to->depth + 8; i++)
		cross(from, to, udp_frame(GROUP, 1, 100, i));
	set_link("direct_receive", true);
	EQUAL(direct_frames(), before + to->depth);
	await_direct(from, to);
}
