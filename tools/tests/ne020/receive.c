// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* IMA receive queues, and the software path for what they cannot take */
#include "model.h"
#include "tests/traffic/numbered.h"

static const char *group(int number)
{
	static char text[18];

	snprintf(text, sizeof(text), "01:00:5e:02:%02x:%02x", number >> 8 & 255,
		 number & 255);
	return text;
}

TEST(card_has_four_queues_and_a_fifth_qp_uses_software)
{
	static const char *const queues[] = {
		"card0.qp26.sent",     "card0.qp27.sent",
		"card0.qp30.sent",     "card0.qp31.sent",
		"card1.qp20.received", "card1.qp22.received",
		"card1.qp21.received", "card1.qp23.received",
	};
	uint64_t before[ARRAY_SIZE(queues)];
	struct ep *from[5], *to[5];

	for (int i = 0; i < 5; i++) {
		from[i] = ep_open(tx_dev);
		to[i] = listener(group(i));
	}
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		before[i] = model_count(queues[i]);
	/* Only for an IP packet does the card's hash pick a NIC's second queue. */
	for (int i = 0; i < 5; i++) {
		char ip[16];

		snprintf(ip, sizeof(ip), "239.2.0.%d", i);
		cross(from[i], to[i], udp_frame(ip, 1, 100, i));
	}
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		EQUAL(model_count(queues[i]), before[i] + 1);
	expect_shown(to[3], "ima_groups 1 ");
	expect_shown(to[4], "ima_groups 0 ");
	expect_shown(from[4], "path netdev ");

	ep_close(from[1]);
	expect_shown(ep_open(tx_dev), "path ima ");
}

/* 50 groups are also more than the filter holds, so the host takes them all. */
TEST(card_takes_forty_groups_and_software_the_rest)
{
	struct ep *to = ep_open(rx_dev), *from = ep_open(tx_dev);
	uint64_t received = ima_received();

	post_buffers(to, to->depth);
	for (int i = 0; i < 50; i++)
		EQUAL(attach(to->qp, group(i)), 0);
	EQUAL(model_count("card1.ima_groups"), 40);
	expect_shown(to, "ima_groups 40 ");
	for (int i = 0; i < 50; i++) {
		send_frame(from, raw_frame(group(100 + i), 64, i));
		cross(from, to, raw_frame(group(i), 64, i));
	}
	EQUAL(ima_received(), received + 40);

	EQUAL(detach(to->qp, group(7)), 0);
	send_frame(from, raw_frame(group(7), 64, 0));
	cross(from, to, raw_frame(group(49), 64, 0));
	ep_close(to);
	EQUAL(model_count("card1.ima_groups"), 0);
}

TEST(card_leaves_ipv6_groups_and_flows_to_software)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_eth eth;
	} flow = {
		.attr = { .size = sizeof(flow), .num_of_specs = 1, .port = 1 },
		.eth = { .type = IBV_FLOW_SPEC_ETH, .size = sizeof(flow.eth) },
	};
	struct ep *to = listener("ff05::77"), *from = ep_open(tx_dev);
	uint64_t received = ima_received();

	parse_mac("02:00:00:00:00:77", flow.eth.val.dst_mac);
	memset(flow.eth.mask.dst_mac, 0xff, 6);
	CHECK(ibv_create_flow(to->qp, &flow.attr));
	cross(from, to, udp_frame("ff05::77", 1, 100, 0));
	cross(from, to, raw_frame("02:00:00:00:00:77", 64, 0));
	EQUAL(ima_received(), received);
}

/* The first and third QPs share a NIC, and these groups share a hash entry. */
TEST(card_keeps_groups_that_collide_apart)
{
	struct ep *first = listener("239.2.0.1"), *from = ep_open(tx_dev),
		  *second = listener("239.2.0.1"),
		  *third = listener("239.2.1.129");

	for (int i = 0; i < 2; i++) {
		cross(from, third, udp_frame("239.2.1.129", 1, 100, i));
		cross(from, first, udp_frame("239.2.0.1", 1, 100, i));
		expect_frame(second, udp_frame("239.2.0.1", 1, 100, i));
	}
	ep_close(first);
	cross(from, second, udp_frame("239.2.0.1", 1, 100, 9));
	expect_empty(third->rcq);
}

TEST(card_gives_one_copy_when_promiscuous)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	uint64_t copies = statistic(rx_dev, "rx_ima_duplicates");

	sh("ip link set %s promisc on", interface_of(rx_dev));
	for (int i = 0; i < 5; i++)
		cross(from, to, raw_frame(TEST_MAC, 64, i));
	AWAIT(statistic(rx_dev, "rx_ima_duplicates") == copies + 5);
	sh("ip link set %s promisc off", interface_of(rx_dev));
	expect_empty(to->rcq);
}

/* After one more poll, the interface's frames wait in its ring. */
static void hold_ring(struct ep *from, struct ep *to)
{
	static const char defer[] =
		"cd /sys/class/net/%s && echo %d >napi_defer_hard_irqs && echo %d000000000 >gro_flush_timeout";

	sh(defer, interface_of(rx_dev), 1, 20);
	cross(from, to, raw_frame(group(1), 64, 0));
	sh(defer, interface_of(rx_dev), 0, 0);
}

/* Leaving all-multicast mode makes the driver poll. */
static void poll_ring(void)
{
	sh("for to in off on; do ip link set %s allmulticast $to; done",
	   interface_of(rx_dev));
}

static void send_three_to_the_ring(struct ep *from)
{
	uint64_t received = model_count("card1.qp16.received");

	for (int i = 0; i < 3; i++)
		send_frame(from, raw_frame(group(0), 64, i));
	AWAIT(model_count("card1.qp16.received") >= received + 3);
}

TEST(card_gives_one_copy_while_a_group_moves)
{
	struct ep *mover = ep_open(rx_dev), *from = ep_open(tx_dev), *to;

	for (int i = 0; i < 3; i++)
		ep_open(rx_dev);
	to = listener(group(0));
	EQUAL(attach(to->qp, group(1)), 0);
	expect_shown(to, "ima_groups 0 ");
	sh("ip link set %s allmulticast on", interface_of(rx_dev));

	for (int leaving = 0; leaving < 2; leaving++) {
		hold_ring(from, to);
		send_three_to_the_ring(from);
		EQUAL((leaving ? detach : attach)(mover->qp, group(0)), 0);
		poll_ring();
		for (int i = 0; i < 3; i++)
			expect_frame(to, raw_frame(group(0), 64, i));
		cross(from, to, raw_frame(group(1), 64, 9));
	}
	sh("ip link set %s allmulticast off", interface_of(rx_dev));
}

/* Each arming could add an entry to an event queue that holds eight. */
TEST(card_is_armed_once_for_each_event)
{
	struct ep *to = listener(group(1)), *from = ep_open(tx_dev);
	uint64_t rearms = model_count("card1.rearms");

	for (int i = 0; i < 3; i++) {
		EQUAL(attach(to->qp, group(0)), 0);
		poll_ring();
		EQUAL(detach(to->qp, group(0)), 0);
	}
	sh("ip link set %s allmulticast off", interface_of(rx_dev));
	cross(from, to, raw_frame(group(1), 64, 0));
	EQUAL(model_count("card1.rearms"), rearms);
}

/* More frames than a receive ring of the card holds */
TEST(card_is_not_stalled_by_a_qp_with_no_buffers)
{
	struct ep *idle = ep_open(rx_dev), *to = listener(group(1));
	struct ep *from = ep_open(tx_dev, .depth = 1024, .slot = 128);
	uint64_t drops = counter(rx_dev, "rx_no_buffer");

	EQUAL(attach(idle->qp, group(0)), 0);
	send_burst(from, raw_frame(group(0), 64, 0), 700);
	cross(from, to, raw_frame(group(1), 64, 1));
	AWAIT(counter(rx_dev, "rx_no_buffer") == drops + 700);
	EQUAL(model_count("card1.port0.waiting"), 0);
}

TEST(card_gets_a_burst_whole_and_in_order)
{
	struct source *source = qp_source(tx_dev, 1514);
	struct sink *sink = qp_sink(rx_dev, 4096, 0);

	sink->pattern = &source->pattern;
	EQUAL(attach(sink->ep->qp, TEST_MAC), 0);
	source_send(source, 4000);
	sink_await(sink, source);
}

/* The hub is otherwise silent, so the fault strikes the first frame. */
TEST(card_is_not_believed_about_a_bad_frame)
{
	static const char *const faults[] = { "card1 bad-length",
					      "card1 receive-error" };
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	uint64_t bad = statistic(rx_dev, "rx_bad_length");

	for (int i = 0; i < 2; i++) {
		tell(faults[i]);
		send_frame(from, raw_frame(TEST_MAC, 64, 0));
		cross(from, to, raw_frame(TEST_MAC, 64, 1));
	}
	EQUAL(statistic(rx_dev, "rx_bad_length"), bad + 2);
}

static uint64_t interrupts(void)
{
	return model_count("card1.msis") + model_count("card1.intx_claims");
}

static void moderate(int usecs)
{
	sh("ethtool -C %s rx-usecs %d", interface_of(rx_dev), usecs);
}

TEST(card_interrupts_by_its_timer_under_moderation)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	uint64_t ticks = model_count("card1.timer_expiries"), before;

	sh("! ethtool -C %s rx-usecs 8001 2>&1", interface_of(rx_dev));
	moderate(8000);
	for (int i = 0; i < 20; i++)
		cross(from, to, raw_frame(TEST_MAC, 64, i));
	/* Each expiry but the first follows the driver's acknowledgement of one. */
	AWAIT(model_count("card1.timer_expiries") > ticks + 2);

	/* The ticks stop interrupting when the traffic stops. */
	do {
		before = interrupts();
		usleep(100000);
	} while (interrupts() != before);
	cross(from, to, raw_frame(TEST_MAC, 64, 0));

	moderate(0);
	ticks = model_count("card1.timer_expiries");
	cross(from, to, raw_frame(TEST_MAC, 64, 1));
	EQUAL(model_count("card1.timer_expiries"), ticks);
}

/* Commands and frames raise causes while the handler runs. */
TEST(card_loses_no_interrupt_in_a_flood)
{
	struct ep *to = ep_open(rx_dev);
	struct ep *from = ep_open(tx_dev, .depth = 32768, .slot = 64);
	uint64_t drops = counter(rx_dev, "rx_no_buffer"), last = 0, now;

	EQUAL(attach(to->qp, TEST_MAC), 0);
	send_burst(from, raw_frame(TEST_MAC, 64, 0), 30000);
	while (last < 30000) {
		ep_close(ep_open(rx_dev));
		AWAIT((now = counter(rx_dev, "rx_no_buffer") - drops) > last);
		last = now;
	}
	EQUAL(last, 30000);
}
