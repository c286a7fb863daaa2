// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/if_vlan.h>
#include <linux/indirect_call_wrapper.h>

#include "cq.h"
#include "device.h"
#include "qp.h"
#include "trace.h"

#define NES_WQE_FLAGS (NES_WQE_SIGNALED | NES_WQE_INLINE | NES_WQE_IP_CSUM)

/* The wait before a stalled queue is tried again; it doubles while in vain. */
#define NES_RETRY_MIN_NS (20 * NSEC_PER_USEC)
#define NES_RETRY_MAX_NS (4 * NSEC_PER_MSEC)

/* Copy one request out of the ring and check it. */
static __always_inline enum ib_wc_status nes_sq_read(struct nes_sq *sq,
						     struct nes_wqe *wqe,
						     u32 max_len,
						     struct nes_send *send)
{
	u32 count = READ_ONCE(wqe->count);
	s64 len;

	send->flags = READ_ONCE(wqe->flags) | sq->forced_flags;
	if (unlikely(send->flags & ~NES_WQE_FLAGS))
		return IB_WC_LOC_QP_OP_ERR;

	if (send->flags & NES_WQE_INLINE) {
		if (unlikely(count > sq->max_inline))
			return IB_WC_LOC_QP_OP_ERR;
		send->segs[0].iov_base = wqe->sge;
		send->segs[0].iov_len = count;
		send->count = 1;
		len = count;
	} else {
		if (unlikely(count > sq->max_sge))
			return IB_WC_LOC_QP_OP_ERR;
		send->count = count;
		len = nes_keys_resolve(&sq->keys, wqe->sge, count, send->segs);
		if (unlikely(len < 0))
			return IB_WC_LOC_PROT_ERR;
	}

	if (unlikely(len < ETH_HLEN || len > max_len + VLAN_HLEN))
		return IB_WC_LOC_LEN_ERR;
	send->len = len;
	send->needs_tag = len > max_len;
	return IB_WC_SUCCESS;
}

static __always_inline bool nes_sq_post(struct nes_qp *qp, u32 index, u64 wr_id,
					u8 status)
{
	struct nes_cqe cqe = {
		.wr_id = wr_id,
		.qp_num = qp->qpn,
		.wqe_index = index,
		.status = status,
	};

	return nes_cq_post(qp->sq.cq, &cqe);
}

/* The engine is done with its @count oldest requests. */
static void nes_sq_complete(struct nes_qp *qp, u32 count)
{
	struct nes_sq *sq = &qp->sq;
	u64 due = sq->signaled & (BIT_ULL(count) - 1);
	u32 first = sq->ring.index;

	sq->signaled >>= count;
	sq->in_flight -= count;
	nes_ring_consume(&sq->ring, count);

	for (; due; due &= due - 1) {
		u32 index = first + __ffs64(due);
		u64 wr_id = sq->wr_ids[index % NES_SEND_WINDOW];

		if (unlikely(!nes_sq_post(qp, index, wr_id, IB_WC_SUCCESS)))
			nes_qp_fail(qp, true);
	}
}

/* The oldest request is bad. */
static noinline void nes_sq_reject(struct nes_qp *qp, u8 status)
{
	struct nes_ring *ring = &qp->sq.ring;
	const struct nes_wqe *wqe = nes_ring_entry(ring, ring->index);
	u64 wr_id = READ_ONCE(wqe->wr_id);

	/* Fail first: whoever polls the error must find the QP in ERR. */
	nes_qp_fail(qp, false);
	nes_count_tx_drops(qp, NES_TX_BAD_REQUEST, 1);
	nes_ring_consume(ring, 1);
	if (!nes_sq_post(qp, ring->index - 1, wr_id, status))
		nes_qp_fail(qp, true);
}

/* The engine has taken request ring.index + @n. */
static __always_inline void nes_sq_took(struct nes_qp *qp, u32 n,
					const struct nes_wqe *wqe, u32 flags,
					u32 len)
{
	struct nes_sq *sq = &qp->sq;

	if (flags & NES_WQE_SIGNALED) {
		sq->signaled |= BIT_ULL(n);
		sq->wr_ids[(sq->ring.index + n) % NES_SEND_WINDOW] =
			READ_ONCE(wqe->wr_id);
	}
	trace_nes_send(qp, len);
}

/*
 * Give the engine the requests up to the @limit'th. One that is bad stays in
 * the ring until those before it have completed, to keep completions in order.
 */
static noinline void nes_sq_feed(struct nes_qp *qp, u32 limit)
{
	u32 max_len = READ_ONCE(qp->port->netdev->mtu) + ETH_HLEN;
	struct nes_sq *sq = &qp->sq;
	enum ib_wc_status status;
	struct nes_send send;
	u32 n;

	for (n = sq->in_flight; n < limit; n++) {
		struct nes_wqe *wqe = nes_ring_entry(&sq->ring,
						     sq->ring.index + n);
		int err;

		status = nes_sq_read(sq, wqe, max_len, &send);
		if (unlikely(status != IB_WC_SUCCESS))
			goto bad;

		err = sq->engine->queue(qp, &send);
		if (unlikely(err == -EAGAIN))
			break;
		status = IB_WC_LOC_LEN_ERR;
		if (unlikely(err))
			goto bad;
		nes_sq_took(qp, n, wqe, send.flags, send.len);
	}
	sq->in_flight = n;
	return;

bad:
	sq->in_flight = n;
	if (!n)
		nes_sq_reject(qp, status);
}

/*
 * The same for the netdev engine and the usual request: one SGE, and nothing to
 * work out. It stops at any other, which nes_sq_feed() then reads afresh.
 */
static __always_inline void nes_sq_feed_plain(struct nes_qp *qp, u32 limit)
{
	struct net_device *netdev = qp->port->netdev;
	struct nes_skb_room room = nes_skb_room(netdev);
	u32 mtu = READ_ONCE(netdev->mtu);
	struct nes_sq *sq = &qp->sq;
	u32 n;

	for (n = sq->in_flight; n < limit; n++) {
		struct nes_wqe *wqe = nes_ring_entry(&sq->ring,
						     sq->ring.index + n);
		u32 flags = READ_ONCE(wqe->flags) | sq->forced_flags;
		struct sk_buff *skb;
		struct kvec seg;

		if (unlikely(flags & ~NES_WQE_SIGNALED ||
			     READ_ONCE(wqe->count) != 1 ||
			     nes_keys_resolve(&sq->keys, wqe->sge, 1, &seg) <
				     0 ||
			     seg.iov_len - ETH_HLEN > mtu))
			break;
		skb = nes_skb_alloc(&sq->tx.pages, room, seg.iov_len);
		if (unlikely(!skb))
			break;
		memcpy(skb->data, seg.iov_base, seg.iov_len);
		nes_skb_label(skb, netdev);
		sq->tx.skbs[n] = skb;
		nes_sq_took(qp, n, wqe, flags, seg.iov_len);
	}
	sq->tx.count = n;
	sq->in_flight = n;
}

static noinline void nes_sq_retry_later(struct nes_sq *sq, bool progress)
{
	if (progress || !sq->retry_ns) {
		/* Other engines always have frames in flight, and count their own. */
		if (sq->engine == &nes_netdev_engine)
			sq->counters[NES_TX_STALLS]++;
		sq->retry_ns = NES_RETRY_MIN_NS;
	} else {
		if (hrtimer_is_queued(&sq->retry))
			return;
		sq->retry_ns = min_t(u32, 2 * sq->retry_ns, NES_RETRY_MAX_NS);
	}
	hrtimer_start(&sq->retry, sq->retry_ns, HRTIMER_MODE_REL_SOFT);
}

/*
 * Send up to a window of requests. Returns true if more can be sent at once;
 * if they must wait, the timer has been set.
 */
static __always_inline bool nes_sq_batch(struct nes_qp *qp)
{
	struct nes_sq *sq = &qp->sq;
	u32 posted, limit, done;

	lockdep_assert_held(&sq->lock);

	if (unlikely(!nes_qp_can(qp, NES_QP_SEND)))
		return false;
	posted = nes_ring_posted(&sq->ring);
	if (unlikely(posted > sq->ring.depth || posted < sq->in_flight)) {
		nes_qp_fail(qp, true);
		return false;
	}
	if (unlikely(!posted))
		return false;

	rcu_read_lock();
	limit = min_t(u32, posted, NES_SEND_WINDOW);
	if (likely(sq->engine == &nes_netdev_engine && sq->max_sge))
		nes_sq_feed_plain(qp, limit);
	if (sq->in_flight < limit)
		nes_sq_feed(qp, limit);
	done = INDIRECT_CALL_1(sq->engine->push, nes_netdev_push, qp);
	rcu_read_unlock();
	nes_sq_complete(qp, done);

	if (unlikely(sq->in_flight || !done)) {
		if (nes_qp_can(qp, NES_QP_SEND))
			nes_sq_retry_later(sq, done);
		return false;
	}
	sq->retry_ns = 0;
	return done < posted;
}

/*
 * The doorbell. Returns -ENODEV if the QP is gone.
 *
 * The work is bounded by one ring's worth, which covers all that the caller has
 * posted; a thread that goes on posting rings for itself. Bottom halves run
 * between batches: on veth that is when the peer receives.
 */
int nes_sq_ring(struct nes_qp *qp)
{
	struct nes_sq *sq = &qp->sq;
	u32 budget = sq->ring.depth;
	bool more;

	for (;;) {
		u32 before;

		spin_lock_bh(&sq->lock);
		before = sq->ring.index;
		more = nes_sq_batch(qp);
		budget -= min(budget, sq->ring.index - before);
		spin_unlock_bh(&sq->lock);
		if (likely(!more) || !budget)
			break;
		cond_resched();
	}

	return likely(nes_qp_can(qp, NES_QP_SEND)) ? 0 : nes_qp_flush(qp);
}

/* Go on sending, from a bottom half: for the timer, and for engines. */
void nes_sq_resume(struct nes_qp *qp)
{
	struct nes_sq *sq = &qp->sq;

	spin_lock(&sq->lock);
	if (nes_sq_batch(qp))
		hrtimer_start(&sq->retry, NSEC_PER_USEC, HRTIMER_MODE_REL_SOFT);
	spin_unlock(&sq->lock);
}

static enum hrtimer_restart nes_sq_retry(struct hrtimer *timer)
{
	nes_sq_resume(container_of(timer, struct nes_qp, sq.retry));
	return HRTIMER_NORESTART;
}

void nes_sq_init(struct nes_qp *qp)
{
	struct nes_sq *sq = &qp->sq;

	spin_lock_init(&sq->lock);
	init_waitqueue_head(&sq->poller_wait);
	hrtimer_setup(&sq->retry, nes_sq_retry, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_SOFT);
	sq->engine = &nes_netdev_engine;
}

void nes_sq_forget_keys(struct nes_qp *qp)
{
	struct nes_sq *sq = &qp->sq;

	spin_lock_bh(&sq->lock);
	nes_keys_forget(&sq->keys);
	spin_unlock_bh(&sq->lock);
	if (sq->engine->drain)
		sq->engine->drain(qp);
}

/*
 * Take back from the engine whatever has not gone. The QP's state must already
 * forbid sending, so that nothing sets the timer or feeds the engine again.
 */
void nes_sq_stop(struct nes_qp *qp)
{
	struct nes_sq *sq = &qp->sq;

	lockdep_assert_held(&qp->lock);

	/* The receive side may have failed the QP while a batch was running. */
	spin_lock_bh(&sq->lock);
	sq->in_flight = 0;
	sq->signaled = 0;
	sq->retry_ns = 0;
	spin_unlock_bh(&sq->lock);

	hrtimer_cancel(&sq->retry);
	sq->engine->stop(qp);
}
