// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * ibv_post_send() and ibv_post_recv().
 *
 * As on hardware, a slot is free once its completion, or a later one, has been
 * polled; so a CQ as deep as its queues cannot overflow. Unlike hardware, a send
 * queue with no signalled request frees the slots that the kernel has consumed.
 */
#include <sys/param.h>

#include "post.h"

/*
 * How many requests from the tail on have been polled; at most @limit. 16 bits
 * are enough: no queue is deeper than 32768, and "polled" moves with the tail.
 */
static inline uint32_t polled_since_tail(const struct nes_wq *wq,
					 uint32_t limit)
{
	/* Acquire; pairs with the release in cq_retire(). */
	uint16_t polled = load_acquire(&wq->polled) - wq->tail;

	/* A failed unsignalled send can be polled after the tail has passed it. */
	return polled <= limit ? polled : 0;
}

/* Returns true if the slot at @head is now free. */
bool nes_sq_reclaim(struct nes_wq *sq, uint32_t head)
{
	uint32_t consumed = load_acquire(&sq->ring.header->consumer) - sq->tail;
	uint32_t polled = polled_since_tail(sq, consumed);

	if (sq->awaited - sq->tail > polled) {
		sq->tail += polled;
	} else {
		/* No completion is awaited, so this overwrites none that matters. */
		sq->tail += consumed;
		sq->awaited = sq->tail;
		store_relaxed(&sq->polled, sq->tail);
	}
	return head - sq->tail < sq->ring.depth;
}

static int set_inline(struct nes_wqe *wqe, const struct nes_qp *qp,
		      const struct ibv_send_wr *wr)
{
	int err = wr->num_sge < 0 ? EINVAL : 0;

	wqe_start_inline(wqe);
	for (int i = 0; i < wr->num_sge && !err; i++)
		err = wqe_add_inline(wqe, qp,
				     (void *)(uintptr_t)wr->sg_list[i].addr,
				     wr->sg_list[i].length);
	return err;
}

static int put_send(struct nes_qp *qp, uint32_t head,
		    const struct ibv_send_wr *wr)
{
	uint32_t flags = wqe_flags(qp, wr->send_flags);
	struct nes_wqe *wqe;
	int err;

	/* IMA programs use SEND_WITH_IMM. The immediate data is dropped. */
	if (unlikely(wr->send_flags & ~SEND_FLAGS ||
		     (wr->opcode != IBV_WR_SEND &&
		      wr->opcode != IBV_WR_SEND_WITH_IMM)))
		return EINVAL;
	wqe = sq_entry(&qp->sq, head);
	if (unlikely(!wqe))
		return ENOMEM;

	wqe->wr_id = wr->wr_id;
	wqe->flags = flags;
	if (wr->send_flags & IBV_SEND_INLINE)
		err = set_inline(wqe, qp, wr);
	else
		err = wqe_set_sges(wqe, &qp->sq, wr->sg_list, wr->num_sge);
	if (!err && flags & NES_WQE_SIGNALED)
		qp->sq.awaited = head + 1;
	return err;
}

/*
 * Fast path: put the sends from @wr on that have one SGE, no flag but SIGNALED and
 * IP_CSUM, and a slot that is known to be free. Returns the first that does not.
 */
static __always_inline struct ibv_send_wr *
put_plain_sends(struct nes_qp *qp, uint32_t *head, struct ibv_send_wr *wr)
{
	struct nes_wq *sq = &qp->sq;
	const struct nes_ring ring = sq->ring;
	uint32_t full = sq->tail + ring.depth;

	if (unlikely(!sq->max_sge))
		return wr;
	for (; wr; wr = wr->next) {
		struct nes_wqe *wqe = ring_entry(&ring, *head);
		uint32_t flags = wr->send_flags;

		if (unlikely(wr->num_sge != 1 || wr->opcode != IBV_WR_SEND ||
			     flags & ~(IBV_SEND_SIGNALED | IBV_SEND_IP_CSUM) ||
			     *head == full))
			break;
		++*head;
		wqe->wr_id = wr->wr_id;
		wqe->flags = flags & IBV_SEND_IP_CSUM ? NES_WQE_IP_CSUM : 0;
		wqe->count = 1;
		memcpy(wqe->sge, wr->sg_list, sizeof(*wqe->sge));
		if (unlikely(flags & IBV_SEND_SIGNALED || qp->forced_flags)) {
			wqe->flags |= NES_WQE_SIGNALED;
			sq->awaited = *head;
		}
	}
	return wr;
}

/* Goes on with a chain from @wr, whose slot is at @head. */
static noinline int post_any_sends(struct nes_qp *qp, struct ibv_send_wr *chain,
				   struct ibv_send_wr **bad_wr,
				   struct ibv_send_wr *wr, uint32_t head)
{
	int err = 0, doorbell_err;

	for (; wr; wr = wr->next, head++) {
		err = put_send(qp, head, wr);
		if (unlikely(err))
			break;
	}
	doorbell_err = sq_submit(qp, head);
	if (unlikely(err || doorbell_err))
		*bad_wr = doorbell_err ? chain : wr;
	return doorbell_err ?: err;
}

int nes_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *chain,
		  struct ibv_send_wr **bad_wr)
{
	struct nes_qp *qp = (struct nes_qp *)ibqp;
	struct ibv_send_wr *rest;
	uint32_t head;
	int err;

	if (unlikely(wq_closed(&qp->sq))) {
		*bad_wr = chain;
		return EINVAL;
	}
	nes_lock(&qp->sq.lock);
	head = qp->sq.head;
	rest = put_plain_sends(qp, &head, chain);
	if (unlikely(rest))
		return post_any_sends(qp, chain, bad_wr, rest, head);
	err = sq_submit(qp, head);
	if (unlikely(err))
		*bad_wr = chain;
	return err;
}

/*
 * Returns the index at which the queue is full. Every receive completes, so the
 * kernel's consumer index is not needed.
 */
static inline uint32_t rq_reclaim(struct nes_wq *rq)
{
	rq->tail += polled_since_tail(rq, rq->head - rq->tail);
	return rq->tail + rq->ring.depth;
}

/* In ERR no frame would flush receives, so they need a doorbell. */
static noinline int flush_receives(struct nes_qp *qp, struct ibv_recv_wr *chain,
				   struct ibv_recv_wr **bad_wr, int err)
{
	int doorbell_err = qp->verbs.qp.qp_type == NES_QPT_WQ ?
				   unless_removed(nes_doorbell_call(qp)) :
				   qp_ring(qp);

	if (doorbell_err)
		*bad_wr = chain;
	return doorbell_err ?: err;
}

/* Publish the receives before @head and drop the lock. Passes @err on. */
static __always_inline int rq_submit(struct nes_qp *qp,
				     struct ibv_recv_wr *chain,
				     struct ibv_recv_wr **bad_wr, uint32_t head,
				     int err)
{
	wq_publish(&qp->rq, head);
	nes_unlock(&qp->rq.lock);
	if (unlikely(wq_flags_after_publish(&qp->rq) & NES_RING_FLUSH))
		return flush_receives(qp, chain, bad_wr, err);
	return err;
}

/* Goes on with a chain from @wr, whose slot is at @head. */
static noinline int post_any_receives(struct nes_qp *qp,
				      struct ibv_recv_wr *chain,
				      struct ibv_recv_wr **bad_wr,
				      struct ibv_recv_wr *wr, uint32_t head)
{
	struct nes_wq *rq = &qp->rq;
	const struct nes_ring ring = rq->ring;
	uint32_t full = rq_reclaim(rq);
	int err = 0;

	for (; wr; wr = wr->next, head++) {
		struct nes_wqe *wqe = ring_entry(&ring, head);

		err = head == full ?
			      ENOMEM :
			      wqe_set_sges(wqe, rq, wr->sg_list, wr->num_sge);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
		wqe->wr_id = wr->wr_id;
		wqe->flags = 0;
	}
	return rq_submit(qp, chain, bad_wr, head, err);
}

int nes_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *chain,
		  struct ibv_recv_wr **bad_wr)
{
	struct nes_qp *qp = (struct nes_qp *)ibqp;
	struct nes_wq *rq = &qp->rq;
	const struct nes_ring ring = rq->ring;
	uint32_t head, room, stop;
	struct nes_wqe *wqe;

	if (unlikely(wq_closed(rq))) {
		*bad_wr = chain;
		return EINVAL;
	}
	nes_lock(&rq->lock);
	head = rq->head;
	room = rq_reclaim(rq) - head;
	stop = head + MIN(room, ring.depth - (head & (ring.depth - 1)));
	wqe = ring_entry(&ring, head);

	/* Fast path: one SGE, and a free slot before the ring's end. */
	for (struct ibv_recv_wr *wr = chain; wr; wr = wr->next, head++) {
		if (unlikely(wr->num_sge != 1 || head == stop))
			return post_any_receives(qp, chain, bad_wr, wr, head);
		wqe->wr_id = wr->wr_id;
		wqe->flags = 0;
		wqe->count = 1;
		memcpy(wqe->sge, wr->sg_list, sizeof(*wqe->sge));
		wqe = (void *)wqe + ring.stride;
	}
	return rq_submit(qp, chain, bad_wr, head, 0);
}
