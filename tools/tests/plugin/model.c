// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "model.h"

#define MAX_CQ_DEPTH (4 * MAX_DEPTH)

struct model model;

/* The completions that are yet to be polled. A purged one has no queue. */
static struct completion {
	struct queue *queue;
	uint64_t wr_id;
} pending[4 * MAX_CQ_DEPTH];
static uint64_t pending_first, pending_end;

static int doorbell(uint32_t handle, uint16_t method)
{
	(void)handle;
	EQUAL(method, NES_METHOD_QP_RING);
	return model.doorbell_error;
}

uint8_t model_phase_at(uint32_t index)
{
	return index & fake.cqs->ring.depth ? 0 : NES_CQE_PHASE;
}

void model_open(uint32_t cq_depth, uint32_t index)
{
	struct fake_ring *ring = &fake.cqs->ring;
	struct nes_cq *cq;

	fake.qp_method = doorbell;
	model.pd = fake_open();
	model.cq = fake_create_cq(model.pd, cq_depth, 0);
	model.queue_count = 0;
	model.doorbell_error = 0;
	pending_first = pending_end;

	/* Make it a CQ that has had @index completions. */
	cq = (struct nes_cq *)model.cq;
	cq->index = index;
	cq->published = index;
	cq->end = index;
	ring->index = index;
	ring->header->producer = index;
	ring->header->consumer = index;
	for (uint32_t at = index - cq_depth; at != index; at++)
		((struct nes_cqe *)fake_entry(ring, at))->flags =
			model_phase_at(at);
}

static void forget_requests(struct queue *sq, uint64_t send_count,
			    uint64_t recv_count)
{
	for (struct queue *queue = sq; queue < sq + 2; queue++) {
		queue->posted = queue == sq ? send_count : recv_count;
		queue->consumed = queue->posted;
		queue->polled = queue->posted;
		queue->awaited = queue->posted;
		queue->unpolled = queue->posted;
		for (uint64_t i = pending_first; i < pending_end; i++)
			if (pending[i % ARRAY_SIZE(pending)].queue == queue)
				pending[i % ARRAY_SIZE(pending)].queue = NULL;
	}
}

void model_reset(struct queue *sq)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RESET };

	EQUAL(nes_modify_qp(sq->qp, &attr, IBV_QP_STATE), 0);
	forget_requests(sq, sq[0].posted, sq[1].posted);
}

static void create_qp(struct queue *sq, uint32_t send_depth,
		      uint32_t recv_depth, uint32_t index)
{
	struct ibv_qp *ibqp = fake_create_qp(model.pd, model.cq, send_depth,
					     recv_depth);
	struct nes_qp *qp = (struct nes_qp *)ibqp;

	sq[0].ring = &fake.qps[ibqp->handle].sq;
	sq[1].ring = &fake.qps[ibqp->handle].rq;
	for (int i = 0; i < 2; i++) {
		sq[i].qp = ibqp;
		sq[i].receive = i;
		sq[i].posted = index;
		sq[i].ring->header->producer = index;
	}
	/* RESET takes the other indices to where the producer's is. */
	qp->sq.head = index;
	qp->rq.head = index;
	model_reset(sq);
}

struct queue *model_add_qp(uint32_t send_depth, uint32_t recv_depth,
			   uint32_t index)
{
	struct queue *sq = &model.queues[model.queue_count];

	model.queue_count += 2;
	create_qp(sq, send_depth, recv_depth, index);
	return sq;
}

void model_replace(struct queue *sq, uint32_t index)
{
	EQUAL(nes_destroy_qp(sq->qp), 0);
	create_qp(sq, sq[0].ring->depth, sq[1].ring->depth, index);
}

static struct ibv_sge sge_for(uint64_t wr_id)
{
	return (struct ibv_sge){ wr_id * 3, 60, wr_id * 5 };
}

/* These three return 0 or an errno, and set @count to how many were posted. */
static int post_receives(struct queue *rq, uint32_t *count)
{
	struct ibv_recv_wr wrs[64], *bad = wrs + *count;
	struct ibv_sge sges[64];
	int err;

	for (uint32_t i = 0; i < *count; i++) {
		sges[i] = sge_for(rq->posted + i);
		wrs[i] = (struct ibv_recv_wr){ rq->posted + i,
					       i + 1 < *count ? &wrs[i + 1] :
								NULL,
					       &sges[i], 1 };
	}
	err = ibv_post_recv(rq->qp, wrs, &bad);
	*count = bad - wrs;
	return err;
}

static int post_sends(struct queue *sq, uint32_t *count, uint64_t signals)
{
	struct ibv_send_wr wrs[64], *bad = wrs + *count;
	struct ibv_sge sges[64];
	int err;

	for (uint32_t i = 0; i < *count; i++) {
		sges[i] = sge_for(sq->posted + i);
		wrs[i] = (struct ibv_send_wr){
			.wr_id = sq->posted + i,
			.next = i + 1 < *count ? &wrs[i + 1] : NULL,
			.sg_list = &sges[i],
			.num_sge = 1,
			/* One in five leaves the fast path. */
			.opcode = (sq->posted + i) % 5 ? IBV_WR_SEND :
							 IBV_WR_SEND_WITH_IMM,
			.send_flags = signals >> i & 1 ? IBV_SEND_SIGNALED : 0,
		};
	}
	err = ibv_post_send(sq->qp, wrs, &bad);
	*count = bad - wrs;
	return err;
}

static int post_by_wr(struct queue *sq, uint32_t *count, uint64_t signals)
{
	struct ibv_qp_ex *qp = (struct ibv_qp_ex *)sq->qp;
	int err;

	ibv_wr_start(qp);
	for (uint32_t i = 0; i < *count; i++) {
		struct ibv_sge sge = sge_for(sq->posted + i);

		qp->wr_id = sq->posted + i;
		qp->wr_flags = signals >> i & 1 ? IBV_SEND_SIGNALED : 0;
		ibv_wr_send(qp);
		ibv_wr_set_sge(qp, sge.lkey, sge.addr, sge.length);
	}
	err = ibv_wr_complete(qp);
	if (err)
		*count = 0;
	return err;
}

static void skip_unsignaled(struct queue *queue)
{
	while (queue->unpolled < queue->posted &&
	       !queue->signaled[queue->unpolled % MAX_DEPTH])
		queue->unpolled++;
}

/* How many of a chain must be accepted, by the rules in verbs.md */
static uint32_t promised_room(const struct queue *queue, uint64_t signals)
{
	/* A signalled request in the chain ends the freeing of unpolled slots. */
	bool awaits = queue->awaited > queue->polled || signals;
	uint64_t used = queue->posted -
			(awaits ? queue->polled : queue->consumed);

	return used < queue->ring->depth ? queue->ring->depth - used : 0;
}

uint32_t model_post(struct queue *queue, uint32_t count, uint64_t signals,
		    bool by_wr)
{
	uint32_t taken = count, published;
	int err;

	by_wr &= !queue->receive;
	if (queue->receive) {
		signals = -1ULL;
		err = post_receives(queue, &taken);
	} else {
		err = (by_wr ? post_by_wr : post_sends)(queue, &taken, signals);
	}

	published = queue->ring->header->producer - queue->posted;
	if (err && err == model.doorbell_error) {
		EQUAL(taken, 0);
		CHECK(published && published <= count);
	} else {
		EQUAL(err, taken == count ? 0 : ENOMEM);
		EQUAL(published, taken);
		CHECK(!model.doorbell_error || queue->receive || !taken);
		if (by_wr)
			CHECK(!err || count > promised_room(queue, signals));
		else
			CHECK(taken >=
			      MIN(count, promised_room(queue, signals)));
	}

	for (uint32_t i = 0; i < published; i++) {
		/* The slot's last request is consumed and, if signalled, polled. */
		CHECK(queue->posted - MIN(queue->consumed, queue->unpolled) <
		      queue->ring->depth);
		queue->signaled[queue->posted++ % MAX_DEPTH] = signals >> i & 1;
		if (signals >> i & 1)
			queue->awaited = queue->posted;
		skip_unsignaled(queue);
	}
	return published;
}

static void add_completion(struct queue *queue, uint64_t wr_id)
{
	struct fake_ring *ring = &fake.cqs->ring;

	if (ring->index - ring->header->consumer >= ring->depth)
		FAIL("the CQ overflows at index %u", ring->index);
	*(struct nes_cqe *)fake_entry(ring, ring->index) = (struct nes_cqe){
		.wr_id = wr_id,
		.byte_len = wr_id % 1500,
		.qp_num = queue->qp->qp_num,
		.wqe_index = wr_id,
		.flags = model_phase_at(ring->index) |
			 (queue->receive ? NES_CQE_RECV : 0) |
			 (wr_id % 3 ? NES_CQE_IP_CSUM_OK : 0),
	};
	/* The producer index stays behind, since nothing may need it. */
	ring->index++;
	CHECK(pending_end - pending_first < ARRAY_SIZE(pending));
	pending[pending_end++ % ARRAY_SIZE(pending)] =
		(struct completion){ queue, wr_id };
}

void model_complete(struct queue *queue, uint32_t count)
{
	for (; count && queue->consumed < queue->posted; count--) {
		struct fake_ring *ring = queue->ring;
		const struct nes_wqe *wqe = fake_entry(ring, ring->index);
		uint64_t wr_id = queue->consumed++;
		bool signaled = queue->signaled[wr_id % MAX_DEPTH];
		struct ibv_sge sge = sge_for(wr_id);

		EQUAL(wqe->wr_id, wr_id);
		EQUAL(wqe->flags,
		      signaled && !queue->receive ? NES_WQE_SIGNALED : 0);
		EQUAL(wqe->count, 1);
		CHECK(!memcmp(wqe->sge, &sge, sizeof(sge)));
		ring->header->consumer = ++ring->index;
		if (signaled)
			add_completion(queue, wr_id);
	}
}

static bool has_pending(void)
{
	while (pending_first < pending_end &&
	       !pending[pending_first % ARRAY_SIZE(pending)].queue)
		pending_first++;
	return pending_first < pending_end;
}

static void expect_next(const struct ibv_wc *wc)
{
	struct completion next;

	CHECK(has_pending());
	next = pending[pending_first++ % ARRAY_SIZE(pending)];
	EQUAL(wc->wr_id, next.wr_id);
	EQUAL(wc->status, IBV_WC_SUCCESS);
	EQUAL(wc->qp_num, next.queue->qp->qp_num);
	EQUAL(wc->opcode, next.queue->receive ? IBV_WC_RECV : IBV_WC_SEND);
	EQUAL(wc->byte_len, next.wr_id % 1500);
	EQUAL(wc->wc_flags, next.wr_id % 3 ? IBV_WC_IP_CSUM_OK : 0);
	next.queue->polled = next.wr_id + 1;
	next.queue->unpolled = next.queue->polled;
	skip_unsignaled(next.queue);
}

/* After a poll, the kernel knows of every entry that was taken. */
static void check_poll(uint32_t got, uint32_t count)
{
	const struct fake_ring *ring = &fake.cqs->ring;

	CHECK(got == count || !has_pending());
	CHECK(has_pending() || ring->header->consumer == ring->index);
	EQUAL(ring->header->consumer, ((struct nes_cq *)model.cq)->index);
}

uint32_t model_poll(uint32_t count)
{
	struct ibv_wc wcs[64];
	int got = ibv_poll_cq(ibv_cq_ex_to_cq(model.cq), count, wcs);

	CHECK(got >= 0 && got <= (int)count);
	for (int i = 0; i < got; i++)
		expect_next(&wcs[i]);
	check_poll(got, count);
	return got;
}

uint32_t model_iterate(uint32_t count, void (*between)(void))
{
	struct ibv_cq_ex *cq = model.cq;
	int err = ibv_start_poll(cq, &(struct ibv_poll_cq_attr){});
	uint32_t got = 0;

	while (!err) {
		expect_next(&(struct ibv_wc){
			.wr_id = cq->wr_id,
			.status = cq->status,
			.opcode = ibv_wc_read_opcode(cq),
			.byte_len = ibv_wc_read_byte_len(cq),
			.qp_num = ibv_wc_read_qp_num(cq),
			.wc_flags = ibv_wc_read_wc_flags(cq),
		});
		between();
		if (++got == count)
			break;
		err = ibv_next_poll(cq);
	}
	CHECK(!err || err == ENOENT);
	if (got)
		ibv_end_poll(cq);
	check_poll(got, count);
	return got;
}

static struct queue *queue_of(const struct ibv_wc *wc)
{
	struct queue *sq = model.queues;

	while (sq->qp->qp_num != wc->qp_num)
		sq += 2;
	return sq + (wc->opcode == IBV_WC_RECV);
}

void model_remove_device(void)
{
	struct ibv_cq *cq = ibv_cq_ex_to_cq(model.cq);
	struct ibv_wc wc;

	fake.cqs->ring.header->flags = NES_RING_DEAD;
	while (ibv_poll_cq(cq, 1, &wc)) {
		if (has_pending()) {
			expect_next(&wc);
			continue;
		}
		EQUAL(wc.status, IBV_WC_WR_FLUSH_ERR);
		EQUAL(wc.wr_id, queue_of(&wc)->consumed++);
	}
	CHECK(!has_pending());
	for (unsigned int i = 0; i < model.queue_count; i++)
		EQUAL(model.queues[i].consumed, model.queues[i].posted);

	for (unsigned int i = 0; i < model.queue_count; i += 2) {
		EQUAL(nes_destroy_cq(cq), EBUSY);
		EQUAL(nes_destroy_qp(model.queues[i].qp), 0);
	}
	EQUAL(nes_destroy_cq(cq), 0);
}
