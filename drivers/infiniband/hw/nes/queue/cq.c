// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "queue/cq.h"

static void nes_cq_raise_event(struct nes_cq *cq)
{
	lockdep_assert_held(&cq->lock);

	cq->armed = 0;
	cq->event_index = cq->ring.index;
	cq->new_error = false;
	if (cq->delayed)
		hrtimer_try_to_cancel(&cq->timer);
	cq->delayed = 0;
	cq->raise(cq->owner, NES_CQ_COMPLETION);
}

/* Raise the event for this many completions, at least 1, or start its delay. */
static void nes_cq_raise_moderated(struct nes_cq *cq, u32 completions)
{
	if (!cq->moderation_us ||
	    (cq->moderation_count && completions >= cq->moderation_count)) {
		nes_cq_raise_event(cq);
		return;
	}
	if (!cq->delayed)
		hrtimer_start(&cq->timer, cq->moderation_us * NSEC_PER_USEC,
			      HRTIMER_MODE_REL_SOFT);
	cq->delayed = max(cq->delayed, completions);
}

static enum hrtimer_restart nes_cq_moderation_expired(struct hrtimer *timer)
{
	struct nes_cq *cq = container_of(timer, struct nes_cq, timer);

	spin_lock(&cq->lock);
	/* If the timer is queued again, it is for a later event than ours. */
	if (cq->delayed && !hrtimer_is_queued(timer))
		nes_cq_raise_event(cq);
	spin_unlock(&cq->lock);
	return HRTIMER_NORESTART;
}

/* An event that the old setting has delayed is raised now. */
void nes_cq_moderate(struct nes_cq *cq, u16 count, u16 period_us)
{
	spin_lock_bh(&cq->lock);
	if (cq->delayed)
		nes_cq_raise_event(cq);
	cq->moderation_count = count;
	cq->moderation_us = period_us;
	spin_unlock_bh(&cq->lock);
}

struct nes_cq *nes_cq_alloc(u32 entries)
{
	struct nes_cq *cq = kzalloc(sizeof(*cq), GFP_KERNEL_ACCOUNT);

	if (!cq)
		return NULL;
	if (nes_ring_init(&cq->ring, entries, sizeof(struct nes_cqe))) {
		kfree(cq);
		return NULL;
	}
	spin_lock_init(&cq->lock);
	hrtimer_setup(&cq->timer, nes_cq_moderation_expired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_SOFT);
	return cq;
}

/* Its work queues are stopped for good. */
void nes_cq_free(struct nes_cq *cq)
{
	hrtimer_cancel(&cq->timer);
	nes_ring_change_flags(&cq->ring, 0, NES_RING_DEAD);
	nes_ring_withdraw(&cq->ring);
	nes_ring_release(&cq->ring);
	kfree_rcu(cq, rcu);
}

/* A frame cannot ask for a solicited event, so only errors count as one. */
void nes_cq_notify(struct nes_cq *cq, u8 status)
{
	if (status != IB_WC_SUCCESS) {
		cq->new_error = true;
		if (cq->armed)
			nes_cq_raise_event(cq);
	} else if (cq->armed & IB_CQ_NEXT_COMP) {
		nes_cq_raise_moderated(cq, cq->delayed + 1);
	}
}

/*
 * Load the consumer index, and take the free entries up to the ring's end. Returns
 * false if there are none: the CQ has then overflowed, and stays so.
 */
bool nes_cq_reclaim(struct nes_cq *cq)
{
	struct nes_ring *ring = &cq->ring;
	u32 unread = nes_ring_unread(ring);

	if (ring->flags & NES_RING_OVERRUN)
		return false;
	if (unread < ring->depth) {
		ring->peer = ring->index + ring->depth -
			     max(unread, ring->index & ring->mask);
		cq->phase = ring->index & ring->depth ? 0 : NES_CQE_PHASE;
		return true;
	}

	nes_ring_change_flags(ring, 0, NES_RING_OVERRUN);
	cq->raise(cq->owner, NES_CQ_OVERRUN);
	if (cq->armed)
		nes_cq_raise_event(cq);
	return false;
}

/*
 * Is there an error completion from entry @at on? Scan, because libnes compacts
 * the CQ towards the newest entry when it purges a QP, and may be doing so now.
 * User space can also move the producer index, so the scan is bounded. At that
 * bound it says yes: a spurious event does less harm than a lost one.
 */
static bool nes_cq_holds_error(const struct nes_ring *ring, u32 at)
{
	u32 left = 2 * ring->depth;

	/* Acquire; pairs with the release in nes_ring_produce(). */
	while (at != smp_load_acquire(&ring->header->producer)) {
		struct nes_cqe *cqe = nes_ring_entry(ring, at++);

		/* Acquire: if a purge has overwritten it, we meet its copy later. */
		if (smp_load_acquire(&cqe->status) != IB_WC_SUCCESS || !left--)
			return true;
	}
	return false;
}

/*
 * Programs arm and then sleep without polling again, as mlx5 lets them. So a
 * completion that came after the last event, and is unpolled, raises one now.
 */
void nes_cq_arm(struct nes_cq *cq, u8 flags)
{
	u32 end, unread, fresh;
	bool scan;

	spin_lock_bh(&cq->lock);
	end = cq->ring.index;
	unread = min(nes_ring_unread(&cq->ring), cq->ring.depth);
	cq->armed |= flags;
	fresh = min(unread, end - cq->event_index);
	if (cq->armed & IB_CQ_NEXT_COMP && fresh) {
		if (cq->new_error)
			nes_cq_raise_event(cq);
		else
			nes_cq_raise_moderated(cq, fresh);
	}
	scan = cq->armed && cq->new_error;
	spin_unlock_bh(&cq->lock);

	/* The scan can be long, so it holds no lock. */
	if (scan && nes_cq_holds_error(&cq->ring, end - unread)) {
		spin_lock_bh(&cq->lock);
		if (cq->armed && cq->new_error)
			nes_cq_raise_event(cq);
		spin_unlock_bh(&cq->lock);
	}
}
