// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "queue/rq.h"

/* Load the producer index again. With no request to take, count the frame lost. */
bool nes_rq_refill(struct nes_wq *wq)
{
	enum nes_counter why = NES_RX_NOT_READY;

	if (READ_ONCE(wq->enabled)) {
		u32 posted = nes_ring_posted(&wq->ring);

		if (likely(posted && posted <= wq->ring.depth)) {
			wq->ring.peer = wq->ring.index + posted;
			return true;
		}
		why = posted ? NES_RX_BAD_REQUEST : NES_RX_NO_BUFFER;
		if (posted)
			wq->fail(wq->owner, NES_WQ_BAD_INDEX);
	}
	nes_count_drops(&wq->counters, why, 1);
	return false;
}

/* Check all of the request, and only then write to its buffers. */
static __always_inline enum ib_wc_status
nes_rq_scatter(struct nes_wq *wq, const struct nes_wqe *wqe,
	       const struct nes_frame *frame)
{
	struct nes_span spans[NES_MAX_SGE] __uninitialized;
	u32 count = READ_ONCE(wqe->count);
	s64 room;

	if (count > wq->max_sge || READ_ONCE(wqe->flags))
		return IB_WC_LOC_QP_OP_ERR;
	room = nes_keys_resolve(&wq->keys, wqe->sge, count, spans);
	if (room < 0)
		return IB_WC_LOC_PROT_ERR;
	if (room < frame->len)
		return IB_WC_LOC_LEN_ERR;
	return nes_frame_scatter(frame, spans) ? IB_WC_GENERAL_ERR :
						 IB_WC_SUCCESS;
}

/* A request is used up, and has no completion. */
void nes_rq_overrun(struct nes_wq *wq)
{
	wq->fail(wq->owner, NES_WQ_CQ_OVERRUN);
	nes_count_drops(&wq->counters, NES_RX_CQ_OVERRUN, 1);
}

void nes_rq_take_any(struct nes_wq *wq, const struct nes_wqe *wqe,
		     struct nes_frame *frame, u32 tag, u8 flags)
{
	u8 status = nes_rq_scatter(wq, wqe, frame);
	enum nes_counter why = NES_RX_BAD_REQUEST;

	if (likely(status == IB_WC_SUCCESS)) {
		nes_rq_complete(wq, wqe, frame, tag, flags, status);
		return;
	}
	if (status == IB_WC_LOC_LEN_ERR)
		why = NES_RX_TOO_LONG;
	else if (status == IB_WC_GENERAL_ERR)
		why = NES_RX_MALFORMED;
	else
		/* Fail first: whoever polls the error must find the QP in ERR. */
		wq->fail(wq->owner, NES_WQ_BAD_REQUEST);

	if (nes_rq_complete(wq, wqe, frame, tag, NES_CQE_RECV, status))
		nes_count_drops(&wq->counters, why, 1);
}

static u8 nes_rq_flags(const struct nes_rq *rq, struct nes_frame *frame)
{
	return nes_receive_flags(nes_rq_verifies(rq) && nes_checksum_ok(frame));
}

void nes_rq_deliver(struct nes_rq *rq, struct nes_frame *frame, u32 tag)
{
	__nes_rq_deliver(rq, frame, tag, nes_rq_flags(rq, frame));
}

void nes_rq_deliver_locked(struct nes_rq *rq, struct nes_frame *frame, u32 tag)
{
	__nes_rq_deliver_locked(rq, frame, tag, nes_rq_flags(rq, frame));
}

void nes_rq_drop(struct nes_rq *rq, enum nes_counter why, u32 frames)
{
	spin_lock(nes_rq_lock(rq));
	nes_count_drops(&rq->wq.counters, why, frames);
	spin_unlock(nes_rq_lock(rq));
}
