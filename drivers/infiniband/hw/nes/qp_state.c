// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The QP state machine, and the flushing that goes with it */
#include "context.h"
#include "cq.h"
#include "qp.h"

/* Requests flushed with one hold of a queue's lock */
#define NES_FLUSH_BATCH 64

/* librdmacm passes these to every QP; they mean nothing to a raw one. */
#define NES_IGNORED_ATTRS (IB_QP_ACCESS_FLAGS | IB_QP_SQ_PSN)

enum ib_qp_state nes_qp_verbs_state(enum nes_qp_state state)
{
	switch (state) {
	case NES_QP_RESET:
		return IB_QPS_RESET;
	case NES_QP_NEW:
	case NES_QP_INIT:
		return IB_QPS_INIT;
	case NES_QP_RTR:
		return IB_QPS_RTR;
	case NES_QP_RTS:
		return IB_QPS_RTS;
	default:
		return IB_QPS_ERR;
	}
}

/* Returns the enum nes_qp_state that a modify leads to, or an error. */
int nes_qp_next_state(enum nes_qp_state now, const struct ib_qp_attr *attr,
		      int mask)
{
	enum ib_qp_state from, to;

	if (mask & ~IB_QP_ATTR_STANDARD_BITS)
		return -EOPNOTSUPP;
	mask &= ~NES_IGNORED_ATTRS;

	from = now == NES_QP_NEW ? IB_QPS_RESET : nes_qp_verbs_state(now);
	to = mask & IB_QP_STATE ? attr->qp_state : from;
	if ((u32)to > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(from, to, IB_QPT_RAW_PACKET, mask))
		return -EINVAL;
	if (!(mask & IB_QP_STATE))
		return now;

	switch (to) {
	case IB_QPS_RESET:
		return NES_QP_RESET;
	case IB_QPS_INIT:
		return NES_QP_INIT;
	case IB_QPS_RTR:
		return NES_QP_RTR;
	case IB_QPS_RTS:
		return NES_QP_RTS;
	case IB_QPS_ERR:
		return NES_QP_ERR;
	default:
		return -EOPNOTSUPP;
	}
}

/* Tell user space, through the rings, whether it may post. */
static void nes_qp_show_state(struct nes_qp *qp)
{
	const u32 all = NES_RING_CLOSED | NES_RING_FLUSH;
	u32 send = 0, receive = 0;

	if (qp->state == NES_QP_ERR || qp->state == NES_QP_DEAD) {
		send = NES_RING_FLUSH;
		receive = NES_RING_FLUSH;
	} else if (!nes_qp_can(qp, NES_QP_SEND)) {
		send = NES_RING_CLOSED;
		receive = qp->state == NES_QP_RESET ? NES_RING_CLOSED : 0;
	}
	nes_ring_change_flags(&qp->sq.ring, all, send);
	nes_ring_change_flags(&qp->rq.ring, all, receive);
}

/* A corrupt ring has nothing in it that could be named in a completion. */
static u32 nes_ring_pending(const struct nes_ring *ring)
{
	u32 posted = nes_ring_posted(ring);

	return posted > ring->depth ? 0 : posted;
}

/* Drop the requests of a ring, with no completions. Returns how many. */
static u32 nes_ring_discard(struct nes_ring *ring)
{
	u32 posted = nes_ring_posted(ring);

	nes_ring_consume(ring, posted);
	return posted > ring->depth ? 0 : posted;
}

static u32 nes_qp_flush_some(struct nes_qp *qp, struct nes_ring *ring,
			     struct nes_cq *cq, u8 flags)
{
	u32 count = min_t(u32, nes_ring_pending(ring), NES_FLUSH_BATCH);
	struct nes_cqe cqe = {
		.qp_num = qp->qpn,
		.status = IB_WC_WR_FLUSH_ERR,
		.flags = flags,
	};
	u32 i;

	for (i = 0; i < count; i++) {
		const struct nes_wqe *wqe = nes_ring_entry(ring, ring->index);

		cqe.wr_id = READ_ONCE(wqe->wr_id);
		cqe.wqe_index = ring->index;
		nes_ring_consume(ring, 1);
		/* If the CQ is full, its own event tells of the loss. */
		nes_cq_post(cq, &cqe);
	}
	return count;
}

static void nes_qp_flush_locked(struct nes_qp *qp)
{
	u32 rounds = max(qp->sq.ring.depth, qp->rq.ring.depth) /
		     NES_FLUSH_BATCH;
	u32 sends, receives;

	lockdep_assert_held(&qp->lock);

	nes_sq_stop(qp);
	nes_qp_lock_queues(qp);
	nes_qp_show_state(qp);
	nes_qp_unlock_queues(qp);
	/* Either we see a new request, or its poster sees NES_RING_FLUSH. */
	smp_mb();

	do {
		nes_qp_lock_queues(qp);
		sends = nes_qp_flush_some(qp, &qp->sq.ring, qp->sq.cq, 0);
		receives = nes_qp_flush_some(qp, &qp->rq.ring, qp->rq.cq,
					     NES_CQE_RECV);
		nes_count_tx_drops(qp, NES_TX_FLUSHED, sends);
		nes_qp_unlock_queues(qp);
		cond_resched();
	} while ((sends || receives) && rounds--);
}

/* Flush the QP if it is in ERR. Returns -ENODEV if it is gone. */
int nes_qp_flush(struct nes_qp *qp)
{
	enum nes_qp_state state;

	mutex_lock(&qp->lock);
	state = READ_ONCE(qp->state);
	if (state == NES_QP_ERR) {
		if (test_and_clear_bit(NES_QP_FATAL, &qp->bits)) {
			struct ib_event event = {
				.device = qp->ibqp->device,
				.element.qp = qp->ibqp,
				.event = IB_EVENT_QP_FATAL,
			};

			qp->ibqp->event_handler(&event, qp->ibqp->qp_context);
		}
		nes_qp_flush_locked(qp);
	}
	mutex_unlock(&qp->lock);
	return state == NES_QP_DEAD ? -ENODEV : 0;
}

void nes_qp_flush_work(struct work_struct *work)
{
	nes_qp_flush(container_of(work, struct nes_qp, flush_work));
}

/*
 * Move to ERR from the data path. The caller holds a queue's lock and has seen
 * the QP alive under it. @fatal: no completion explains the failure.
 */
void nes_qp_fail(struct nes_qp *qp, bool fatal)
{
	if (fatal)
		set_bit(NES_QP_FATAL, &qp->bits);
	WRITE_ONCE(qp->state, NES_QP_ERR);
	schedule_work(&qp->flush_work);
}

static void nes_qp_reset(struct nes_qp *qp, bool keep_receives)
{
	nes_sq_stop(qp);
	clear_bit(NES_QP_FATAL, &qp->bits);

	nes_qp_lock_queues(qp);
	nes_count_tx_drops(qp, NES_TX_FLUSHED, nes_ring_discard(&qp->sq.ring));
	if (!keep_receives)
		nes_ring_discard(&qp->rq.ring);
	nes_qp_unlock_queues(qp);
}

int nes_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		  struct ib_udata *udata)
{
	struct nes_qp *qp = to_nes_qp(ibqp);
	enum nes_qp_state before;
	int next;

	next = nes_check_udata(udata, 0);
	if (next)
		return next;

	mutex_lock(&qp->lock);
	nes_qp_lock_queues(qp);
	before = qp->state;
	next = nes_qp_next_state(before, attr, mask);
	if (next >= 0) {
		WRITE_ONCE(qp->state, next);
		nes_qp_show_state(qp);
	}
	nes_qp_unlock_queues(qp);

	if (next == NES_QP_RESET)
		nes_qp_reset(qp, before == NES_QP_NEW);
	else if (next == NES_QP_ERR)
		nes_qp_flush_locked(qp);
	mutex_unlock(&qp->lock);

	/* Sends that a new QP had not finished have waited for this. */
	if (next == NES_QP_RTS)
		nes_sq_ring(qp);
	return min(next, 0);
}

/* On return the QP touches no CQ, region or device, and never will. */
void nes_qp_kill(struct nes_qp *qp)
{
	mutex_lock(&qp->lock);
	nes_qp_lock_queues(qp);
	WRITE_ONCE(qp->state, NES_QP_DEAD);
	nes_qp_show_state(qp);
	nes_count_tx_drops(qp, NES_TX_FLUSHED, nes_ring_pending(&qp->sq.ring));
	nes_qp_unlock_queues(qp);
	nes_sq_stop(qp);
	mutex_unlock(&qp->lock);

	cancel_work_sync(&qp->flush_work);
	wake_up(&qp->sq.poller_wait);
}
