// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Rings that hold nonsense, and that change while the kernel reads them */
#include "scenario.h"

#define GUARD 0x5a
#define MARGIN 1000
#define REGION (3 * PAGE - 2 * MARGIN)

/* The kernel maps whole pages, so it could reach the margins of "in". */
struct victim {
	struct ep *ep;
	uint8_t *pages;
	struct ibv_mr *in, *out;
};

static uint32_t any_count(uint32_t limit)
{
	return ONE_OF(0, limit, limit + 1, NES_MAX_SGE + 1, 1 << 28, -1U,
		      random32());
}

static struct nes_sge fair_sge(const struct ibv_mr *mr)
{
	return (struct nes_sge){ (uintptr_t)mr->addr + below(mr->length - 300),
				 300, mr->lkey };
}

static void spoil_entry(struct nes_wq *wq, const struct ibv_mr *mr)
{
	struct nes_wqe *wqe = ring_entry(&wq->ring, random32());
	struct nes_sge *sge = &wqe->sge[below(wq->max_sge)];
	uint64_t start = (uintptr_t)mr->addr;

	switch (below(6)) {
	case 0:
		wqe->count = any_count(wq->max_sge);
		break;
	case 1:
		wqe->flags = one_in(4) ? random32() : below(8);
		break;
	case 2:
		sge->addr = ONE_OF(start - below(MARGIN), 0, -1,
				   start + mr->length - below(300));
		break;
	case 3:
		sge->length = any_count(mr->length);
		break;
	case 4:
		sge->lkey = ONE_OF(0, -1U, random32());
		break;
	default:
		random_bytes(wqe, wq->ring.stride);
	}
}

static void spoil_header(const struct nes_ring *ring)
{
	struct nes_ring_header *header = ring->header;
	uint32_t *field = one_in(8) ? &header->flags :
			  one_in(2) ? &header->producer :
				      &header->consumer;

	store_release(field,
		      *field + ONE_OF(-1U, ring->depth, 1U << 31, random32()));
}

/* Mostly good requests, so that the kernel is at work when one turns bad. */
static void scribble_on(struct nes_wq *wq, struct ibv_cq *cq,
			const struct ibv_mr *mr)
{
	struct nes_ring_header *header = wq->ring.header;
	struct nes_ring_header *completions = cq_ring(cq)->header;

	for (uint32_t i = 0; i < wq->ring.depth; i++) {
		struct nes_wqe *wqe = ring_entry(&wq->ring, i);

		*wqe = (struct nes_wqe){ .count = 1 + below(wq->max_sge) };
		for (uint32_t n = 0; n < wq->max_sge; n++)
			wqe->sge[n] = fair_sge(mr);
	}
	store_release(&completions->consumer, completions->producer);
	store_release(&header->producer, header->consumer + wq->ring.depth);

	if (one_in(2))
		spoil_entry(wq, mr);
	if (one_in(64))
		spoil_header(&wq->ring);
	random_bytes(ring_entry(cq_ring(cq), random32()), cq_ring(cq)->stride);
}

static void scribble(void *arg)
{
	struct victim *victim = arg;
	struct ep *ep = victim->ep;

	scribble_on(&inside(ep->qp)->sq, ep->scq, victim->out);
	scribble_on(&inside(ep->qp)->rq, ep->rcq, victim->in);
}

static void scribble_on_cqs(void *arg)
{
	struct ep *ep = arg;

	spoil_header(cq_ring(one_in(2) ? ep->scq : ep->rcq));
	EQUAL(ibv_req_notify_cq(one_in(2) ? ep->scq : ep->rcq, one_in(2)), 0);
}

static void revive_and_ring(struct ibv_qp *qp)
{
	/* The scribbler can fail the QP between any two of these. */
	move_to(qp, IBV_QPS_RESET);
	move_to(qp, IBV_QPS_INIT);
	move_to(qp, IBV_QPS_RTR);
	move_to(qp, IBV_QPS_RTS);
	for (int i = 0; i < 4; i++)
		EQUAL(ring_doorbell(qp), 0);
}

static bool met_every_case(struct ibv_qp *qp)
{
	revive_and_ring(qp);
	return qp_counter(qp, "tx_frames") && qp_counter(qp, "rx_frames") &&
	       qp_counter(qp, "?x_bad_request");
}

static void scribble_with(const char *variable, const char *value)
{
	struct victim victim = { .pages = map_pages(3 * PAGE) };
	uint64_t before;
	struct ep *ep;

	setenv(variable, value, 1);
	ep = ep_open(rx_dev, .depth = 16, .cqe = 4096, .max_inline = 128);
	memset(victim.pages, GUARD, 3 * PAGE);
	victim.ep = ep;
	victim.out = ep->mr;
	victim.in = ibv_reg_mr(ep->pd, victim.pages + MARGIN, REGION,
			       IBV_ACCESS_LOCAL_WRITE);
	before = hold_stream();
	EQUAL(attach(ep->qp, STREAM_GROUP), 0);
	resume_stream();

	repeat(scribble, &victim);
	AWAIT(met_every_case(ep->qp));
	for (unsigned int i = 0; i < rounds(24); i++) {
		if (i == rounds(20))
			repeat(scribble_on_cqs, ep);
		revive_and_ring(ep->qp);
	}
	stop_threads();

	before = hold_stream() - before;
	AWAIT(qp_counter(ep->qp, RX_ALL) == before);
	CHECK(all_bytes(victim.pages, GUARD, MARGIN));
	CHECK(all_bytes(victim.pages + MARGIN + REGION, GUARD, MARGIN));
}

SCENARIO(scribbled_rings_with_sksq)
{
	scribble_with("NES_DOORBELL", "nes_ud_sksq");
}

SCENARIO(scribbled_rings_with_uverbs)
{
	scribble_with("NES_DOORBELL", "uverbs");
}

SCENARIO(scribbled_rings_with_sqpoll)
{
	scribble_with("NES_SQPOLL", "1");
}

static void expect_refusal(struct ep *ep, bool send, uint32_t flags,
			   uint32_t count, enum ibv_wc_status status)
{
	struct nes_qp *qp = inside(ep->qp);
	struct ibv_wc wc;

	restart_at(ep->qp, random32());
	post_raw(send ? &qp->sq : &qp->rq, &(struct nes_wqe){ 7, flags, count },
		 (struct nes_sge){ (uintptr_t)ep->out, 300, ep->mr->lkey });
	EQUAL(ring_doorbell(ep->qp), 0);
	wc = next_wc(send ? ep->scq : ep->rcq);
	EQUAL(wc.status, status);
	EQUAL(wc.wr_id, 7);
	EQUAL(state_of(ep->qp), IBV_QPS_ERR);
}

SCENARIO(bad_fields_complete_in_error)
{
	const enum ibv_wc_status malformed = IBV_WC_LOC_QP_OP_ERR;
	struct ep *ep = ep_open(rx_dev, .max_inline = 128);
	uint32_t sges = inside(ep->qp)->sq.max_sge;

	EQUAL(attach(ep->qp, STREAM_GROUP), 0);
	for (int send = 0; send < 2; send++) {
		expect_refusal(ep, send, 0, sges + 1, malformed);
		expect_refusal(ep, send, 0, -1U, malformed);
		expect_refusal(ep, send, 8U << below(29), 1, malformed);
		expect_refusal(ep, send, NES_WQE_INLINE, 129, malformed);
	}
	expect_refusal(ep, true, NES_WQE_INLINE, 13, IBV_WC_LOC_LEN_ERR);
	expect_refusal(ep, true, 0, 0, IBV_WC_LOC_LEN_ERR);
	EQUAL(qp_counter(ep->qp, "?x_frames"), 0);
	EQUAL(qp_counter(ep->qp, "?x_bad_request"), 10);
	CHECK(all_bytes(ep->out, 0, 300));
}

SCENARIO(corrupt_index_is_fatal)
{
	struct ep *ep = ep_open(rx_dev);
	const uint32_t leads[] = { ep->depth + 1, -1U };

	EQUAL(attach(ep->qp, STREAM_GROUP), 0);
	for (int i = 0; i < 4; i++) {
		struct nes_wq *wq = i & 1 ? &inside(ep->qp)->sq :
					    &inside(ep->qp)->rq;

		restart_at(ep->qp, random32());
		store_release(&wq->ring.header->producer,
			      wq->head + leads[i / 2]);
		EQUAL(ring_doorbell(ep->qp), 0);
		EQUAL(next_event(ep->context), IBV_EVENT_QP_FATAL);
		EQUAL(state_of(ep->qp), IBV_QPS_ERR);
		expect_empty(ep->scq);
		expect_empty(ep->rcq);
	}
}

static void keep_full(void *arg)
{
	struct ep *ep = arg;
	struct nes_ring_header *sends = inside(ep->qp)->sq.ring.header;
	struct nes_ring_header *completions = cq_ring(ep->scq)->header;

	store_release(&completions->consumer,
		      load_acquire(&completions->producer));
	store_release(&sends->producer,
		      load_acquire(&sends->consumer) + ep->depth);
}

/* A ring that never empties holds a doorbell no longer than a full one. */
SCENARIO(doorbell_work_is_bounded)
{
	struct ep *ep = ep_open(rx_dev, .cqe = 4096);
	const uint32_t *done = &inside(ep->qp)->sq.ring.header->consumer;

	EQUAL(post_sends(ep, 0, ep->depth), ep->depth);
	repeat(keep_full, ep);
	for (unsigned int i = 0; i < rounds(8); i++) {
		uint32_t before = load_acquire(done);

		if (i == rounds(4))
			EQUAL(move_to(ep->qp, IBV_QPS_INIT) ?:
				      move_to(ep->qp, IBV_QPS_ERR),
			      0);
		else
			EQUAL(ring_doorbell(ep->qp), 0);
		CHECK(load_acquire(done) - before <= 2 * ep->depth);
		AWAIT(inside(ep->qp)->sq.ring.header->producer != *done);
	}
	stop_threads();
}
