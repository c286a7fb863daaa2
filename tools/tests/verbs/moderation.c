// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * CQ moderation. An event may come early only because the period has passed, so
 * what needs several frames within one is tried until the guest does not stall.
 */
#include "tests/harness/endpoint.h"

#define LONGEST_US 65535
#define LONGEST_MS (LONGEST_US / 1000)

static void moderate(struct ibv_cq *cq, uint16_t count, uint16_t period)
{
	struct ibv_modify_cq_attr attr = { IBV_CQ_ATTR_MODERATE,
					   { count, period } };

	EQUAL(ibv_modify_cq(cq, &attr), 0);
}

static void take_event(struct ep *ep)
{
	struct ibv_cq *cq;
	void *unused;

	CHECK(readable(ep->channel->fd, PATIENCE_MS));
	EQUAL(ibv_get_cq_event(ep->channel, &cq, &unused), 0);
	ibv_ack_cq_events(cq, 1);
}

static struct ep *from;

/* Returns once the frame's completion can be polled: no event is waited for. */
static void pass_frame(struct ep *to)
{
	send_frame(from, raw_frame(TEST_MAC, 64, 0));
	expect_frame(to, raw_frame(TEST_MAC, 64, 0));
}

static bool fourth_frame_wakes(struct ep *to)
{
	uint64_t start = now_ms();
	bool early, prompt;

	moderate(to->rcq, 4, LONGEST_US);
	EQUAL(ibv_req_notify_cq(to->rcq, 0), 0);
	for (int i = 0; i < 3; i++)
		pass_frame(to);
	early = readable(to->channel->fd, 0);
	CHECK(!early || now_ms() - start >= LONGEST_MS);
	pass_frame(to);
	take_event(to);
	prompt = now_ms() - start < LONGEST_MS;
	return !early && prompt;
}

TEST(moderation_waits_for_the_count)
{
	struct ep *to = listener(TEST_MAC);
	struct ibv_device_attr_ex attr;

	EQUAL(ibv_query_device_ex(to->context, NULL, &attr), 0);
	EQUAL(attr.cq_mod_caps.max_cq_count, 65535);
	EQUAL(attr.cq_mod_caps.max_cq_period, LONGEST_US);
	from = ep_open(tx_dev);
	AWAIT(fourth_frame_wakes(to));
	/* The timer raises no second event. */
	CHECK(!readable(to->channel->fd, LONGEST_MS + 10));
}

TEST(moderation_waits_for_the_period)
{
	struct ep *to = listener(TEST_MAC);

	from = ep_open(tx_dev);
	for (int count = 0; count <= 100; count += 100) {
		uint64_t start = now_ms();

		moderate(to->rcq, count, 20000);
		EQUAL(ibv_req_notify_cq(to->rcq, 0), 0);
		pass_frame(to);
		take_event(to);
		CHECK(now_ms() - start >= 20);
	}

	/* It is destroyed with its timer running. */
	moderate(to->rcq, 100, LONGEST_US);
	EQUAL(ibv_req_notify_cq(to->rcq, 0), 0);
	pass_frame(to);
	ep_close(to);
	usleep(LONGEST_US);
}

static void send_unpolled(struct ep *ep, uint32_t len)
{
	struct ibv_sge sge = ep_sge(ep, ep->out, len);

	memcpy(ep->out, raw_frame(TEST_MAC, 64, 0).data, 64);
	EQUAL(post_send(ep->qp, 0, &sge, 1, IBV_SEND_SIGNALED), 0);
}

TEST(moderation_strands_no_completion)
{
	struct ep *ep = ep_open(tx_dev);

	/* One that came before the arming */
	moderate(ep->scq, 100, 1000);
	send_unpolled(ep, 64);
	EQUAL(ibv_req_notify_cq(ep->scq, 0), 0);
	take_event(ep);
	next_wc(ep->scq);

	/* With no period, a count holds nothing back. */
	moderate(ep->scq, 100, 0);
	EQUAL(ibv_req_notify_cq(ep->scq, 0), 0);
	send_unpolled(ep, 64);
	take_event(ep);
	next_wc(ep->scq);

	/* A change of setting raises what was held, and an error never waits. */
	moderate(ep->scq, 100, LONGEST_US);
	EQUAL(ibv_req_notify_cq(ep->scq, 0), 0);
	send_frame(ep, raw_frame(TEST_MAC, 64, 0));
	moderate(ep->scq, 200, LONGEST_US);
	CHECK(readable(ep->channel->fd, 0));
	take_event(ep);
	EQUAL(ibv_req_notify_cq(ep->scq, 0), 0);
	send_unpolled(ep, 1);
	CHECK(readable(ep->channel->fd, 0));
	settle();
}
