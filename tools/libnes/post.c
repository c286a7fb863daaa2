// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "post.h"

/*
 * As on hardware, an entry is free once a completion for it, or for a later
 * one, has been polled; so a CQ as deep as its queues cannot overflow. With no
 * completion to wait for, it is free as soon as the kernel is done with it.
 */
bool nes_wq_reclaim(struct nes_wq *wq, uint32_t head)
{
	uint32_t polled = (uint16_t)(load_acquire(&wq->polled) - wq->tail);
	uint32_t done = load_acquire(&wq->ring.header->consumer) - wq->tail;

	/* "polled" is an old value if unsignalled sends have gone past it. */
	if (polled > done)
		polled = 0;
	if (wq->awaited - wq->tail > polled) {
		wq->tail += polled;
	} else {
		wq->tail += done;
		wq->awaited = wq->tail;
	}
	return head - wq->tail < wq->ring.depth;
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

static inline int put_send(struct nes_qp *qp, uint32_t head,
			   const struct ibv_send_wr *wr)
{
	unsigned int asked = wr->send_flags;
	uint32_t flags = qp->forced_flags;
	struct nes_wqe *wqe;
	int err;

	/* Most requests of a chain are an IBV_WR_SEND with no flags. */
	if (asked || wr->opcode != IBV_WR_SEND) {
		/* IMA programs say SEND_WITH_IMM; a frame has no place for that. */
		if (unlikely(asked & ~SEND_FLAGS ||
			     (wr->opcode != IBV_WR_SEND &&
			      wr->opcode != IBV_WR_SEND_WITH_IMM)))
			return EINVAL;
		flags = wqe_flags(qp, asked);
	}
	wqe = wq_entry(&qp->sq, head);
	if (unlikely(!wqe))
		return ENOMEM;

	wqe->wr_id = wr->wr_id;
	wqe->flags = flags;
	if (unlikely(asked & IBV_SEND_INLINE))
		err = set_inline(wqe, qp, wr);
	else
		err = wqe_set_sges(wqe, &qp->sq, wr->sg_list, wr->num_sge);
	if (!err && flags & NES_WQE_SIGNALED)
		qp->sq.awaited = head + 1;
	return err;
}

int nes_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr,
		  struct ibv_send_wr **bad_wr)
{
	struct nes_qp *qp = (struct nes_qp *)ibqp;
	int err = wq_closed(&qp->sq) ? EINVAL : 0;
	uint32_t head;

	pthread_spin_lock(&qp->sq.lock);
	for (head = qp->sq.head; wr && !err; wr = wr->next, head++) {
		err = put_send(qp, head, wr);
		if (unlikely(err))
			break;
	}
	sq_finish(qp, head);
	if (unlikely(err))
		*bad_wr = wr;
	return err;
}

int nes_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr,
		  struct ibv_recv_wr **bad_wr)
{
	struct nes_qp *qp = (struct nes_qp *)ibqp;
	struct nes_wq *rq = &qp->rq;
	int err = wq_closed(rq) ? EINVAL : 0;
	uint32_t head;

	pthread_spin_lock(&rq->lock);
	for (head = rq->head; wr && !err; wr = wr->next) {
		struct nes_wqe *wqe = wq_entry(rq, head);

		err = wqe ? wqe_set_sges(wqe, rq, wr->sg_list, wr->num_sge) :
			    ENOMEM;
		if (unlikely(err))
			break;
		wqe->wr_id = wr->wr_id;
		wqe->flags = 0;
		rq->awaited = ++head;
	}
	wq_publish(rq, head);
	pthread_spin_unlock(&rq->lock);

	/* Only in ERR does this make a system call: no frame would flush them. */
	if (unlikely(wq_flags_after_publish(rq) & NES_RING_FLUSH))
		nes_doorbell_ring(qp);
	if (unlikely(err))
		*bad_wr = wr;
	return err;
}
