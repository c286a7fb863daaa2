// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* When a CQ raises an event */
#include "host.h"

static struct ep *from, *to;

static void open_both(void)
{
	stay_on_this_cpu();
	from = ep_open(tx_dev);
	to = ep_open(rx_dev, .slot = 128);
	post_buffers(to, to->depth);
	EQUAL(attach(to->qp, TEST_MAC), 0);
}

/* A frame of more than 128 bytes completes with an error. */
static void complete(size_t len)
{
	send_frame(from, raw_frame(TEST_MAC, len, 0));
	drain_backlog();
}

static void arm(bool solicited_only)
{
	EQUAL(ibv_req_notify_cq(to->rcq, solicited_only), 0);
}

static int events(void)
{
	struct ibv_cq *cq;
	void *context;
	int count;

	for (count = 0; readable(to->channel->fd, 0); count++) {
		EQUAL(ibv_get_cq_event(to->channel, &cq, &context), 0);
		CHECK(cq == to->rcq);
		ibv_ack_cq_events(cq, 1);
	}
	return count;
}

TEST(cq_starts_unarmed_and_one_arming_gives_one_event)
{
	open_both();
	complete(60);
	EQUAL(events(), 0);
	next_wc(to->rcq);

	arm(false);
	arm(false);
	EQUAL(events(), 0);
	complete(60);
	complete(60);
	EQUAL(events(), 1);
}

TEST(arming_announces_an_unpolled_completion_once)
{
	open_both();
	complete(60);
	for (int i = 0; i < 100; i++)
		arm(false);
	EQUAL(events(), 1);

	/* It is still armed, and the first completion still unpolled. */
	complete(60);
	EQUAL(events(), 1);
	complete(60);
	next_wc(to->rcq);
	next_wc(to->rcq);
	arm(false);
	EQUAL(events(), 1);

	complete(60);
	next_wc(to->rcq);
	next_wc(to->rcq);
	arm(false);
	EQUAL(events(), 0);
}

TEST(solicited_only_counts_errors_alone)
{
	open_both();
	complete(60);
	arm(true);
	complete(60);
	EQUAL(events(), 0);
	complete(200);
	EQUAL(events(), 1);
	arm(true);
	EQUAL(events(), 0);

	complete(200);
	complete(200);
	complete(60);
	EQUAL(events(), 1);
	arm(true);
	EQUAL(events(), 1);

	complete(200);
	complete(60);
	for (int i = 0; i < 7; i++)
		next_wc(to->rcq);
	arm(true);
	EQUAL(events(), 0);
	arm(false);
	EQUAL(events(), 1);
}

TEST(solicited_only_finds_an_error_that_a_destroyed_qp_followed)
{
	struct ibv_qp_init_attr init = { .cap = { 4, 0, 1, 1, 0 },
					 .qp_type = IBV_QPT_RAW_PACKET };
	struct ibv_sge sge;
	struct ibv_qp *other;

	open_both();
	complete(200);
	init.send_cq = to->rcq;
	init.recv_cq = to->rcq;
	other = ibv_create_qp(to->pd, &init);
	CHECK(other);
	memcpy(to->out, raw_frame("02:00:00:00:00:77", 64, 0).data, 64);
	sge = ep_sge(to, to->out, 64);
	for (int i = 0; i < 3; i++)
		EQUAL(post_send(other, i, &sge, 1, IBV_SEND_SIGNALED), 0);
	EQUAL(ibv_destroy_qp(other), 0);

	arm(true);
	EQUAL(events(), 1);
	EQUAL(next_wc(to->rcq).status, IBV_WC_LOC_LEN_ERR);
	expect_empty(to->rcq);
}
