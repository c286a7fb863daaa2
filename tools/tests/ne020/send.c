// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* IMA send queues: where the card reads from, and when it has stopped reading */
#include <inttypes.h>

#include "model.h"

static void expect_read(const char *log, int fragment, const void *at, int len)
{
	char line[64];

	snprintf(line, sizeof(line), "card0 qp26 %d 0x%" PRIx64 " %d\n",
		 fragment, physical(at), len);
	if (!strstr(log, line))
		FAIL("the card did not read %s", line);
}

TEST(card_reads_the_users_own_pages)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	uint64_t direct = counter(tx_dev, "tx_direct"), sent = ima_sent(),
		 received = ima_received();
	struct frame frame = raw_frame(TEST_MAC, 1001, 1);
	uint8_t *at = from->memory + PAGE - 333;
	struct ibv_sge sge = ep_sge(from, at, frame.len);
	const char *log;

	memcpy(at, frame.data, frame.len);
	EQUAL(post_send(from->qp, 0, &sge, 1, IBV_SEND_SIGNALED), 0);
	EQUAL(next_wc(from->scq).status, IBV_WC_SUCCESS);
	expect_frame(to, frame);

	log = model_log("sends");
	expect_read(log, 0, at, 333);
	expect_read(log, 1, at + 333, 668);
	EQUAL(ima_sent(), sent + 1);
	EQUAL(ima_received(), received + 1);
	EQUAL(counter(tx_dev, "tx_direct"), direct + 1);
	expect_shown(from, "path ima ");
}

/* Each SGE crosses a page boundary. The card gathers four pieces. */
TEST(card_gets_a_copy_of_what_it_cannot_gather)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	uint64_t direct = counter(tx_dev, "tx_direct"), sent = ima_sent();
	struct frame frame = raw_frame(TEST_MAC, 400, 2);
	struct ibv_sge sges[4];

	for (int i = 0; i < 4; i++) {
		uint8_t *at = from->memory + (i + 1) * PAGE - 50;

		memcpy(at, frame.data + 100 * i, 100);
		sges[i] = ep_sge(from, at, 100);
	}
	for (int count = 4; count; count--) {
		EQUAL(post_send(from->qp, 0, sges, count, IBV_SEND_SIGNALED),
		      0);
		EQUAL(next_wc(from->scq).status, IBV_WC_SUCCESS);
		frame.len = 100 * count;
		expect_frame(to, frame);
	}
	EQUAL(counter(tx_dev, "tx_direct"), direct + 2);
	EQUAL(ima_sent(), sent + 4);
}

/* Clear the checksums of a frame whose transport header is at @udp. */
static void send_unsummed(struct ep *from, struct frame frame, int ip, int udp)
{
	if (ip)
		memset(frame.data + ip + 10, 0, 2);
	memset(frame.data + udp + 6, 0, 2);
	EQUAL(try_send(from, frame, IBV_SEND_IP_CSUM), IBV_WC_SUCCESS);
	CHECK(!memcmp(from->out, frame.data, frame.len));
}

TEST(card_or_host_fills_in_checksums)
{
	struct ep *to = listener("239.1.2.3"), *from = ep_open(tx_dev),
		  *local = ep_open(tx_dev);
	struct frame four = udp_frame("239.1.2.3", 1, 101, 1),
		     six = udp_frame("ff05::123", 1, 101, 2);
	uint64_t direct = counter(tx_dev, "tx_direct");

	post_buffers(local, 1);
	EQUAL(attach(local->qp, "239.1.2.3") || attach(to->qp, "ff05::123"), 0);
	send_unsummed(from, four, 14, 34);
	CHECK(expect_frame(to, four).wc_flags & IBV_WC_IP_CSUM_OK);
	expect_frame(local, four);
	EQUAL(counter(tx_dev, "tx_direct"), direct + 1);

	send_unsummed(from, with_tag(four, 0xa000), 18, 38);
	expect_frame(to, with_tag(four, 0xa000));
	send_unsummed(from, six, 0, 54);
	expect_frame(to, six);
	EQUAL(counter(tx_dev, "tx_direct"), direct + 1);
}

TEST(card_carries_jumbo_frames_across_a_change_of_mtu)
{
	static const char set_mtu[] = "ip link set %s mtu %d";
	struct ep *to = ep_open(rx_dev, .slot = FRAME_MAX),
		  *from = ep_open(tx_dev, .slot = FRAME_MAX);
	uint64_t received = ima_received();

	post_buffers(to, 1);
	EQUAL(attach(to->qp, TEST_MAC), 0);
	for (int mtu = 9000; mtu > 0; mtu -= 7500) {
		struct frame frame = raw_frame(TEST_MAC, mtu + 14, mtu);

		sh(set_mtu, interface_of(rx_dev), mtu);
		sh(set_mtu, interface_of(tx_dev), mtu);
		send_frame(from, frame);
		expect_frame(to, frame);
		send_frame(from, with_tag(frame, 0x2000));
		expect_frame(to, with_tag(frame, 0x2000));
	}
	EQUAL(ima_received(), received + 4);
}

static struct ep *held_sender(void)
{
	struct ep *ep = ep_open(tx_dev);
	struct ibv_sge sge = ep_sge(ep, ep->out, 64);

	tell("hold-sends");
	memcpy(ep->out, raw_frame(TEST_MAC, 64, 0).data, 64);
	for (int i = 0; i < 3; i++)
		EQUAL(post_send(ep->qp, i, &sge, 1, IBV_SEND_SIGNALED), 0);
	return ep;
}

TEST(card_completes_a_send_only_when_it_has_gone)
{
	uint64_t stalls = counter(tx_dev, "tx_stalls");
	struct ep *to = listener(TEST_MAC), *from = held_sender();

	expect_empty(from->scq);
	tell("heal");
	for (int i = 0; i < 3; i++) {
		EQUAL(next_wc(from->scq).wr_id, i);
		expect_frame(to, raw_frame(TEST_MAC, 64, 0));
	}
	EQUAL(counter(tx_dev, "tx_stalls"), stalls);
}

/* Once the call has returned, the card holds nothing and sends nothing. */
static void expect_dma_stopped(uint64_t sent)
{
	EQUAL(model_count("card0.qp26.sends_posted"), 0);
	tell("heal");
	EQUAL(ima_sent(), sent);
}

TEST(card_stops_reading_before_dereg_returns)
{
	uint64_t sent = ima_sent(),
		 drops = counter(tx_dev, "tx_interface_drop");
	struct ep *to = listener(TEST_MAC), *from = held_sender();

	EQUAL(model_count("card0.qp26.sends_posted"), 3);
	EQUAL(ibv_dereg_mr(from->mr), 0);
	expect_dma_stopped(sent);
	for (int i = 0; i < 3; i++)
		EQUAL(next_wc(from->scq).wr_id, i);
	EQUAL(counter(tx_dev, "tx_interface_drop"), drops + 3);
	sh("dmesg | grep 'IMA send queue 0 is stuck'");

	from->mr = ibv_reg_mr(from->pd, from->out, from->slot, 0);
	send_frame(from, raw_frame(TEST_MAC, 64, 1));
	expect_frame(to, raw_frame(TEST_MAC, 64, 1));
}

TEST(card_stops_reading_before_destroy_returns)
{
	uint64_t sent = ima_sent(), flushed = counter(tx_dev, "tx_flushed");

	EQUAL(ibv_destroy_qp(held_sender()->qp), 0);
	expect_dma_stopped(sent);
	EQUAL(counter(tx_dev, "tx_flushed"), flushed + 3);
}

TEST(card_that_never_sends_is_reset_unasked)
{
	uint64_t sent = ima_sent();
	struct ep *from = held_sender();

	for (int i = 0; i < 3; i++)
		EQUAL(next_wc(from->scq).wr_id, i);
	expect_dma_stopped(sent);
}

TEST(card_counts_failed_sends_and_those_with_no_link)
{
	uint64_t drops = counter(tx_dev, "tx_interface_drop"),
		 down = counter(tx_dev, "tx_link_down");
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);

	tell("link-down");
	EQUAL(next_event(from->context), IBV_EVENT_PORT_ERR);
	send_frame(from, raw_frame(TEST_MAC, 64, 1));
	tell("link-up");
	EQUAL(next_event(from->context), IBV_EVENT_PORT_ACTIVE);
	EQUAL(counter(tx_dev, "tx_link_down"), down + 1);
	send_frame(from, raw_frame(TEST_MAC, 64, 2));
	expect_frame(to, raw_frame(TEST_MAC, 64, 2));

	/* The fault may strike one of the host's own frames instead. */
	do {
		tell("send-error");
		send_frame(from, raw_frame(TEST_MAC, 64, 3));
	} while (counter(tx_dev, "tx_interface_drop") == drops);
	EQUAL(counter(tx_dev, "tx_interface_drop"), drops + 1);
	sh("dmesg | grep 'queue 26: send error 0x8'");
}
