// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posting and polling agree with the model, across every wrap of an index. */
#include <pthread.h>

#include "model.h"

static uint32_t below(uint32_t limit)
{
	return random() % limit;
}

/* A little before an index wraps at 16, 31 or 32 bits */
static uint32_t near_a_wrap(void)
{
	static const uint32_t wraps[] = { 1U << 16, 1U << 31, 0 };

	return wraps[below(ARRAY_SIZE(wraps))] - below(1 << below(9));
}

static struct queue *any_queue(void)
{
	return &model.queues[below(model.queue_count)];
}

static struct queue *any_send_queue(void)
{
	return &model.queues[below(model.queue_count) & ~1];
}

static uint32_t any_count(void)
{
	return 1 + below(1 << below(7));
}

static void post_and_complete(void)
{
	uint64_t bits = (uint64_t)random() << 33 ^ random();
	uint64_t signals[] = { 0, -1ULL, bits, 1ULL << below(64) };

	if (below(4))
		model_post(any_queue(), any_count(), signals[below(4)],
			   !below(3));
	if (below(4))
		model_complete(any_queue(), any_count());
}

/* The most that a program can do to the CQ without polling */
static void fill_everything(void)
{
	for (unsigned int i = 0; i < model.queue_count; i++) {
		while (model_post(&model.queues[i], 64, -1ULL, false))
			;
		model_complete(&model.queues[i], MAX_DEPTH);
	}
}

static void send_unsignaled(struct queue *sq, uint32_t count)
{
	uint64_t end = sq->posted + count;

	model_complete(sq, MAX_DEPTH);
	while (model_poll(64))
		;
	while (sq->posted < end) {
		CHECK(model_post(sq,
				 end - sq->posted < 64 ? end - sq->posted : 64,
				 0, false));
		model_complete(sq, 64);
	}
}

static void step(void)
{
	uint32_t choice = below(100);

	if (choice < 50)
		post_and_complete();
	else if (choice < 75)
		model_poll(any_count());
	else if (choice < 88)
		model_iterate(any_count(),
			      below(4) ? post_and_complete : fill_everything);
	else if (choice < 92)
		fill_everything();
	else if (choice < 94)
		model_reset(any_send_queue());
	else if (choice < 95)
		model_replace(any_send_queue(), near_a_wrap());
	else
		model.doorbell_error = below(4) ? 0 : EPERM;
}

/* The CQ is as deep as its queues, or the next power of two, or twice that. */
static void open_at_random(void)
{
	uint32_t depths[2 * MODEL_QPS], sum = 0, cq_depth = 1;
	unsigned int count = 2 * (1 + below(MODEL_QPS));
	uint32_t common = below(2) ? 1 << below(7) : 0;

	for (unsigned int i = 0; i < count; i++) {
		depths[i] = common ?: 1U << below(8) >> !!i;
		sum += depths[i];
	}
	while (cq_depth < sum)
		cq_depth *= 2;
	model_open(cq_depth << !below(4), near_a_wrap());
	for (unsigned int i = 0; i < count; i += 2)
		model_add_qp(depths[i], depths[i + 1], near_a_wrap());
}

/* $SEED repeats one run. */
TEST(random_steps)
{
	const char *only = getenv("SEED");
	int first = only ? atoi(only) : 1;

	for (int seed = first; seed <= (only ? first : 100); seed++) {
		printf("SEED=%d\n", seed);
		srandom(seed);
		open_at_random();
		for (int i = 0; i < 1000; i++)
			step();
		model.doorbell_error = 0;
		/* A queue's polled index now lags by about 2^16. */
		if (seed % 4 == 0)
			send_unsignaled(model.queues, 65536 - 128 + below(256));
		fill_everything();
		for (int i = 0; i < 200; i++)
			step();
		model_remove_device();
	}
}

TEST(signaled_sends_stop_at_the_depth_after_65504_unsignaled)
{
	struct queue *sq;
	int accepted = 0;

	model_open(64, 0);
	sq = model_add_qp(64, 0, 0);
	send_unsignaled(sq, 65504);
	for (; model_post(sq, 1, 1, false); accepted++)
		model_complete(sq, 1);
	CHECK(accepted > 0 && accepted <= 64);
	EQUAL(model_poll(64), accepted);
	EQUAL(model_post(sq, 64, -1ULL, false), 64);
}

/* A whole queue is then half the range of wqe_index. */
TEST(deepest_queues_turn_over_whole)
{
	struct queue *sq;

	model_open(2 * MAX_DEPTH, -3 * MAX_DEPTH);
	sq = model_add_qp(MAX_DEPTH, MAX_DEPTH, -MAX_DEPTH - 1);
	for (int lap = 0; lap < 4; lap++) {
		fill_everything();
		EQUAL(sq[0].posted - sq[0].polled, MAX_DEPTH);
		EQUAL(sq[1].posted - sq[1].polled, MAX_DEPTH);
		while (model_poll(64))
			;
	}
}

static void *poll_for_ever(void *cq)
{
	struct ibv_wc wcs[64];

	while (ibv_poll_cq(cq, ARRAY_SIZE(wcs), wcs) >= 0)
		pthread_testcancel();
	FAIL("a poll failed");
}

/* Slots are freed at any moment of a post, so the model cannot say how many fit. */
TEST(receives_keep_their_slots_while_another_thread_polls)
{
	struct fake_ring *cq = &fake.cqs->ring;
	struct ibv_recv_wr wrs[48], *bad;
	struct ibv_sge sge = {};
	struct queue *rq;
	pthread_t poller;

	model_open(128, 0);
	rq = model_add_qp(0, 64, 0) + 1;
	EQUAL(pthread_create(&poller, NULL, poll_for_ever, model.cq), 0);
	for (int round = 0; round < 4000000 || rq->consumed < 256; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(wrs); i++)
			wrs[i] = (struct ibv_recv_wr){ rq->posted + i,
						       &wrs[i + 1], &sge, 1 };
		wrs[ARRAY_SIZE(wrs) - 1].next = NULL;
		bad = wrs + ARRAY_SIZE(wrs);
		ibv_post_recv(rq->qp, wrs, &bad);
		rq->posted += bad - wrs;

		for (uint32_t n = below(32); n && rq->consumed < rq->posted;
		     n--, cq->index++) {
			struct nes_wqe *wqe = fake_entry(rq->ring,
							 rq->consumed);
			struct nes_cqe *cqe = fake_entry(cq, cq->index);

			EQUAL(wqe->wr_id, rq->consumed);
			cqe->qp_num = rq->qp->qp_num;
			cqe->wqe_index = rq->consumed++;
			__atomic_store_n(&cqe->flags,
					 model_phase_at(cq->index) |
						 NES_CQE_RECV,
					 __ATOMIC_RELEASE);
		}
	}
	pthread_cancel(poller);
	pthread_join(poller, NULL);
}

static void expect_nothing_published(void)
{
	EQUAL(fake.cqs->ring.header->consumer, 0);
}

TEST(iterator_publishes_once_if_the_cq_has_room)
{
	model_open(64, 0);
	model_add_qp(0, 32, 0);
	fill_everything();
	EQUAL(model_iterate(64, expect_nothing_published), 32);
}

/* Its index is then behind the tail, and must free nothing more. */
TEST(late_error_of_an_unsignaled_send_frees_no_slot)
{
	struct fake_ring *ring = &fake.cqs->ring;
	struct queue *sq;
	struct ibv_wc wc;

	model_open(8, 0);
	sq = model_add_qp(4, 0, 0);
	send_unsignaled(sq, 8);
	EQUAL(model_post(sq, 4, -1ULL, false), 4);
	*(struct nes_cqe *)fake_entry(ring, ring->index) =
		(struct nes_cqe){ .wqe_index = 5,
				  .status = IBV_WC_WR_FLUSH_ERR,
				  .flags = NES_CQE_PHASE };
	ring->index++;
	model_complete(sq, 4);

	EQUAL(ibv_poll_cq(ibv_cq_ex_to_cq(model.cq), 1, &wc), 1);
	EQUAL(wc.status, IBV_WC_WR_FLUSH_ERR);
	EQUAL(model_post(sq, 1, 0, false), 0);
	EQUAL(model_poll(1), 1);
	EQUAL(model_post(sq, 2, 0, false), 1);
}
