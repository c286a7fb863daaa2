/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The receive queue: copies a frame into the next posted buffer */
#ifndef NES_QUEUE_RQ_H
#define NES_QUEUE_RQ_H

#include "frame/checksum.h"
#include "queue/wq.h"

struct nes_rq;

/* A card that writes to a queue's buffers itself. Both may sleep. */
struct nes_rq_card {
	/* On return it has none of the buffers that it had. */
	void (*recall)(struct nes_rq *rq);
	/* The queue has no groups, and is disabled, recalled and released from its keys. */
	void (*release)(struct nes_rq *rq);
};

/*
 * Guarded by its CQ's lock, so that a frame takes one lock. Its memory must last
 * for a grace period after its last rule has gone. Its max_sge is at least 1.
 */
struct nes_rq {
	/* Where the last frame came from, for busy polling */
	u32 napi_id;
	/* Set by its card. If it returns true, the card's code has the frame. */
	bool (*intercept)(struct nes_rq *rq, struct nes_frame *frame, u32 tag);
	struct nes_wq wq;
	struct nes_rq_card *card;
};

static inline spinlock_t *nes_rq_lock(struct nes_rq *rq)
{
	return &rq->wq.cq->lock;
}

static inline void nes_rq_connect(struct nes_rq *rq, struct nes_cq *cq,
				  struct nes_domain *domain)
{
	rq->wq.cq = cq;
	rq->wq.keys.domain = domain;
	rq->wq.keys.queue_lock = nes_rq_lock(rq);
	rq->wq.keys.write = true;
}

/* These run with bottom halves off, under RCU. */
void nes_rq_deliver(struct nes_rq *rq, struct nes_frame *frame, u32 tag);
void nes_rq_drop(struct nes_rq *rq, enum nes_counter why, u32 frames);
/* This needs the lock, and skips the hook. */
void nes_rq_deliver_locked(struct nes_rq *rq, struct nes_frame *frame, u32 tag);

bool nes_rq_refill(struct nes_wq *wq);
void nes_rq_take_any(struct nes_wq *wq, const struct nes_wqe *wqe,
		     struct nes_frame *frame, u32 tag, u8 flags);
void nes_rq_overrun(struct nes_wq *wq);

/*
 * The program's CPU has the buffers in its cache, and a copy would wait for each.
 * So fetch that of a later request, posted or not, and the requests after it.
 */
static __always_inline void nes_rq_prefetch(const struct nes_wq *wq,
					    const struct nes_wqe *wqe, u32 len)
{
	prefetch((const void *)wqe + 4 * L1_CACHE_BYTES);
	wqe = (const void *)wqe + NES_RING_LOOKAHEAD * (size_t)wq->ring.stride;
	nes_keys_prefetch(&wq->keys, wqe->sge, len);
}

/* No flags, and one SGE: a single load tells. */
static __always_inline bool nes_wqe_is_plain(const struct nes_wqe *wqe)
{
	static_assert(offsetof(struct nes_wqe, count) ==
		      offsetofend(struct nes_wqe, flags));
	return READ_ONCE(*(const u64 *)&wqe->flags) ==
	       (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? 1 : BIT_ULL(32));
}

/*
 * Copy a contiguous frame to a request of one SGE. If this fails, it has written
 * nothing, and nes_rq_take_any() copies and checks the request afresh.
 */
static __always_inline bool nes_rq_copy(struct nes_wq *wq,
					const struct nes_wqe *wqe,
					const struct nes_frame *frame)
{
	u32 len = frame->len, room;
	void *const *pages;
	size_t at;

	if (unlikely(!nes_wqe_is_plain(wqe) || frame->head_len != len))
		return false;
	room = READ_ONCE(wqe->sge->length);
	if (unlikely(room < len ||
		     !nes_keys_locate(&wq->keys, READ_ONCE(wqe->sge->lkey),
				      READ_ONCE(wqe->sge->addr), room, &pages,
				      &at)))
		return false;
	nes_pages_write(pages, at, frame->head, len);
	return true;
}

/* Complete the oldest request. Returns false if the CQ has overflowed. */
static __always_inline bool nes_rq_complete(struct nes_wq *wq,
					    const struct nes_wqe *wqe,
					    struct nes_frame *frame, u32 tag,
					    u8 flags, u8 status)
{
	struct nes_cq *cq = wq->cq;
	struct nes_cqe cqe __uninitialized;

	if (unlikely(!nes_cq_has_room(cq))) {
		nes_ring_consume(&wq->ring, 1);
		nes_rq_overrun(wq);
		return false;
	}
	cqe = (struct nes_cqe){
		.wr_id = READ_ONCE(wqe->wr_id),
		.byte_len = frame->len,
		.flow_tag = tag,
		.qp_num = wq->counters.qpn,
		.wqe_index = wq->ring.index,
		.status = status,
		.flags = flags & cq->receive_flags,
	};
	nes_ring_consume(&wq->ring, 1);
	__nes_cq_post(cq, &cqe, &frame->meta.time);
	if (status == IB_WC_SUCCESS)
		nes_count_received(&wq->counters, frame->len);
	return true;
}

/* @flags are those of a completion, on a CQ that reports checksums. */
static __always_inline void __nes_rq_deliver_locked(struct nes_rq *rq,
						    struct nes_frame *frame,
						    u32 tag, u8 flags)
{
	struct nes_wq *wq = &rq->wq;
	const struct nes_wqe *wqe;

	WRITE_ONCE(rq->napi_id, frame->meta.napi_id);
	if (unlikely(!READ_ONCE(wq->enabled) ||
		     wq->ring.index == wq->ring.peer) &&
	    !nes_rq_refill(wq))
		return;
	wqe = nes_ring_entry(&wq->ring, wq->ring.index);
	nes_rq_prefetch(wq, wqe, frame->len);
	if (likely(nes_rq_copy(wq, wqe, frame)))
		nes_rq_complete(wq, wqe, frame, tag, flags, IB_WC_SUCCESS);
	else
		nes_rq_take_any(wq, wqe, frame, tag, flags);
}

static __always_inline void __nes_rq_deliver(struct nes_rq *rq,
					     struct nes_frame *frame, u32 tag,
					     u8 flags)
{
	spin_lock(nes_rq_lock(rq));
	if (likely(!rq->intercept) || !rq->intercept(rq, frame, tag))
		__nes_rq_deliver_locked(rq, frame, tag, flags);
	spin_unlock(nes_rq_lock(rq));
}

/* Does it report checksums? */
static inline bool nes_rq_verifies(const struct nes_rq *rq)
{
	return rq->wq.cq->receive_flags & NES_CQE_IP_CSUM_OK;
}

static __always_inline u8 nes_receive_flags(bool checksum_ok)
{
	return checksum_ok ? NES_CQE_RECV | NES_CQE_IP_CSUM_OK : NES_CQE_RECV;
}

#endif
