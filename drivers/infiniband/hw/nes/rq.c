// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "checksum.h"
#include "cq.h"
#include "frame.h"
#include "qp.h"
#include "trace.h"

/*
 * Check all @count SGEs, and only then write to their buffers. Returns the
 * counter for the frame: NES_RX_FRAMES, or why it was dropped.
 */
static __always_inline enum nes_rx_counter
nes_rq_scatter(struct nes_rq *rq, const struct nes_wqe *wqe, u32 count,
	       const struct nes_frame *frame, struct kvec *segs)
{
	s64 room = nes_keys_resolve(&rq->keys, wqe->sge, count, segs);

	if (unlikely(room < 0))
		return NES_RX_BAD_REQUEST;
	if (unlikely(room < frame->len))
		return NES_RX_TOO_LONG;
	if (unlikely(nes_frame_scatter(frame, segs)))
		return NES_RX_MALFORMED;
	return NES_RX_FRAMES;
}

static noinline enum nes_rx_counter
nes_rq_scatter_any(struct nes_rq *rq, const struct nes_wqe *wqe, u32 count,
		   const struct nes_frame *frame)
{
	struct kvec segs[NES_MAX_SGE];

	return nes_rq_scatter(rq, wqe, count, frame, segs);
}

static __always_inline enum nes_rx_counter
nes_rq_fill(struct nes_rq *rq, const struct nes_wqe *wqe,
	    const struct nes_frame *frame, u8 *status)
{
	u32 count = READ_ONCE(wqe->count);
	enum nes_rx_counter result;
	struct kvec seg;

	if (unlikely(count > rq->max_sge || READ_ONCE(wqe->flags))) {
		*status = IB_WC_LOC_QP_OP_ERR;
		return NES_RX_BAD_REQUEST;
	}
	if (likely(count == 1 && frame->head_len == frame->len))
		result = nes_rq_scatter(rq, wqe, 1, frame, &seg);
	else
		result = nes_rq_scatter_any(rq, wqe, count, frame);

	if (likely(result == NES_RX_FRAMES))
		*status = IB_WC_SUCCESS;
	else if (result == NES_RX_BAD_REQUEST)
		*status = IB_WC_LOC_PROT_ERR;
	else if (result == NES_RX_TOO_LONG)
		*status = IB_WC_LOC_LEN_ERR;
	else
		*status = IB_WC_GENERAL_ERR;
	return result;
}

static __always_inline enum nes_rx_counter nes_rq_take(struct nes_qp *qp,
						       struct nes_frame *frame,
						       u32 tag)
{
	struct nes_cqe cqe = { .flags = NES_CQE_RECV };
	struct nes_rq *rq = &qp->rq;
	enum nes_rx_counter result;
	const struct nes_wqe *wqe;
	u32 posted;

	if (unlikely(!nes_qp_can(qp, NES_QP_RECEIVE)))
		return NES_RX_NOT_READY;
	posted = nes_ring_posted(&rq->ring);
	if (unlikely(!posted))
		return NES_RX_NO_BUFFER;
	if (unlikely(posted > rq->ring.depth)) {
		nes_qp_fail(qp, true);
		return NES_RX_BAD_REQUEST;
	}

	wqe = nes_ring_entry(&rq->ring, rq->ring.index);
	result = nes_rq_fill(rq, wqe, frame, &cqe.status);
	if (likely(result == NES_RX_FRAMES) && nes_checksum_ok(frame))
		cqe.flags |= NES_CQE_IP_CSUM_OK;
	cqe.wr_id = READ_ONCE(wqe->wr_id);
	cqe.byte_len = frame->len;
	cqe.flow_tag = tag;
	cqe.qp_num = qp->qpn;
	cqe.wqe_index = rq->ring.index;

	/* Fail first: whoever polls the error must find the QP in ERR. */
	if (unlikely(result == NES_RX_BAD_REQUEST))
		nes_qp_fail(qp, false);
	nes_ring_consume(&rq->ring, 1);
	if (unlikely(!nes_cq_post(rq->cq, &cqe))) {
		nes_qp_fail(qp, true);
		result = NES_RX_CQ_OVERRUN;
	}
	return result;
}

void nes_rq_deliver(struct nes_qp *qp, struct nes_frame *frame, u32 tag)
{
	struct nes_rq *rq = &qp->rq;
	enum nes_rx_counter result;

	spin_lock(&rq->lock);
	result = nes_rq_take(qp, frame, tag);
	if (likely(result == NES_RX_FRAMES)) {
		rq->counters[NES_RX_FRAMES]++;
		rq->counters[NES_RX_BYTES] += frame->len;
		trace_nes_receive(qp, frame->len);
	} else {
		nes_count_rx_drop(qp, result);
	}
	spin_unlock(&rq->lock);
}

void nes_rq_drop(struct nes_qp *qp, enum nes_rx_counter why)
{
	spin_lock(&qp->rq.lock);
	nes_count_rx_drop(qp, why);
	spin_unlock(&qp->rq.lock);
}

void nes_rq_forget_keys(struct nes_qp *qp)
{
	spin_lock_bh(&qp->rq.lock);
	nes_keys_forget(&qp->rq.keys);
	spin_unlock_bh(&qp->rq.lock);
}
