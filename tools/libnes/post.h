/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Filling work rings: what ibv_post_send() and the ibv_wr_ calls share */
#ifndef NES_POST_H
#define NES_POST_H

#include "nes.h"

#define SEND_FLAGS                                                 \
	(IBV_SEND_FENCE | IBV_SEND_SIGNALED | IBV_SEND_SOLICITED | \
	 IBV_SEND_INLINE | IBV_SEND_IP_CSUM)

bool nes_wq_reclaim(struct nes_wq *wq, uint32_t head);

/* The entry at @head, or NULL if the queue is full. */
static inline struct nes_wqe *wq_entry(struct nes_wq *wq, uint32_t head)
{
	if (unlikely(head - wq->tail >= wq->ring.depth) &&
	    !nes_wq_reclaim(wq, head))
		return NULL;
	return ring_entry(&wq->ring, head);
}

static inline bool wq_closed(const struct nes_wq *wq)
{
	return load_acquire(&wq->ring.header->flags) & NES_RING_CLOSED;
}

/* Returns false if there was nothing new. */
static inline bool wq_publish(struct nes_wq *wq, uint32_t head)
{
	if (unlikely(head == wq->head))
		return false;
	wq->head = head;
	store_release(&wq->ring.header->producer, head);
	return true;
}

/* The ring's flags, with the barrier that nes-abi.h asks for. */
static inline uint32_t wq_flags_after_publish(const struct nes_wq *wq)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return load_acquire(&wq->ring.header->flags);
}

/* Publish the sends before @head, drop the lock, and see that they go. */
static inline void sq_finish(struct nes_qp *qp, uint32_t head)
{
	bool posted = wq_publish(&qp->sq, head);

	pthread_spin_unlock(&qp->sq.lock);
	if (posted && !(qp->sqpoll &&
			wq_flags_after_publish(&qp->sq) == NES_RING_WATCHED))
		nes_doorbell_ring(qp);
}

/* A fence is implied by sending in order, and a frame cannot be solicited. */
static inline uint32_t wqe_flags(const struct nes_qp *qp, unsigned int flags)
{
	return qp->forced_flags |
	       (flags & IBV_SEND_SIGNALED ? NES_WQE_SIGNALED : 0) |
	       (flags & IBV_SEND_IP_CSUM ? NES_WQE_IP_CSUM : 0);
}

static inline int wqe_set_sges(struct nes_wqe *wqe, const struct nes_wq *wq,
			       const struct ibv_sge *list, size_t count)
{
	if (unlikely(count > wq->max_sge))
		return EINVAL;
	/* The two kinds of SGE are laid out alike. */
	wqe->count = count;
	if (likely(count == 1))
		memcpy(wqe->sge, list, sizeof(*list));
	else if (count)
		memcpy(wqe->sge, list, count * sizeof(*list));
	return 0;
}

static inline void wqe_start_inline(struct nes_wqe *wqe)
{
	wqe->flags |= NES_WQE_INLINE;
	wqe->count = 0;
}

static inline int wqe_add_inline(struct nes_wqe *wqe, const struct nes_qp *qp,
				 const void *data, size_t length)
{
	uint32_t used = wqe->count;

	if (unlikely(used > qp->max_inline || length > qp->max_inline - used))
		return EINVAL;
	memcpy((char *)wqe->sge + used, data, length);
	wqe->count = used + length;
	return 0;
}

#endif
