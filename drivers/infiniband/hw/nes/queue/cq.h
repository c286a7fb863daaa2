/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Completion queues: the ring, its overrun, arming and moderation */
#ifndef NES_QUEUE_CQ_H
#define NES_QUEUE_CQ_H

#include <linux/hrtimer.h>
#include <linux/prefetch.h>

#include "queue/ring.h"

enum nes_cq_event {
	NES_CQ_COMPLETION,
	NES_CQ_OVERRUN,
};

/* It lasts a grace period after nes_cq_free(), for its receive queues' readers. */
struct nes_cq {
	/* Guards what follows, and the receive queues that complete here */
	spinlock_t lock;
	/* IB_CQ_SOLICITED, IB_CQ_NEXT_COMP, both, or 0 */
	u8 armed;
	bool timestamps;
	/* The flags that a receive's completion may have */
	u8 receive_flags;
	/* NES_CQE_PHASE or 0, for the entries before ring.peer */
	u8 phase;
	struct nes_ring ring;
	/* The producer index at the last event, and whether an error came since */
	u32 event_index;
	bool new_error;

	/*
	 * Moderation delays an event until it stands for this many completions, or
	 * for this period. A count of 0 is no count; a period of 0 is no delay.
	 */
	u16 moderation_count;
	u16 moderation_us;
	/* The completions of the delayed event. The timer runs while there are any. */
	u32 delayed;
	struct hrtimer timer;

	/* Runs under the lock */
	void (*raise)(void *owner, enum nes_cq_event event);
	void *owner;
	struct rcu_head rcu;
} ____cacheline_aligned_in_smp;

struct nes_cq *nes_cq_alloc(u32 entries);
void nes_cq_free(struct nes_cq *cq);
void nes_cq_arm(struct nes_cq *cq, u8 flags);
void nes_cq_moderate(struct nes_cq *cq, u16 count, u16 period_us);
bool nes_cq_reclaim(struct nes_cq *cq);
void nes_cq_notify(struct nes_cq *cq, u8 status);

/* Under the CQ's lock. Returns false if the CQ has overflowed. */
static __always_inline bool nes_cq_has_room(struct nes_cq *cq)
{
	lockdep_assert_held(&cq->lock);

	return likely(cq->ring.index != cq->ring.peer) || nes_cq_reclaim(cq);
}

/*
 * Add a completion to a CQ that has room. Copied field by field, @cqe need never be
 * in memory. If the CQ needs a timestamp and *@time is 0, that is set.
 */
static __always_inline void __nes_cq_post(struct nes_cq *cq,
					  const struct nes_cqe *cqe,
					  ktime_t *time)
{
	struct nes_ring *ring = &cq->ring;
	struct nes_cqe *entry = (struct nes_cqe *)(ring->header + 1);
	u32 index = ring->index;

	entry += index & ring->mask;
	/* The consumer has the next lines. Past the ring's end this does no harm. */
	prefetchw(entry + 4);
	entry->wr_id = cqe->wr_id;
	entry->byte_len = cqe->byte_len;
	entry->flow_tag = cqe->flow_tag;
	entry->qp_num = cqe->qp_num;
	entry->wqe_index = cqe->wqe_index;
	entry->status = cqe->status;
	if (unlikely(cq->timestamps)) {
		*time = *time ?: ktime_get_real();
		entry->timestamp = *time;
	}
	/* Release; pairs with the acquire of a consumer that polls the phase. */
	smp_store_release(&entry->flags, cqe->flags | cq->phase);
	nes_ring_produce(ring, index + 1);

	if (unlikely(cq->armed | cqe->status))
		nes_cq_notify(cq, cqe->status);
}

static __always_inline bool nes_cq_post(struct nes_cq *cq,
					const struct nes_cqe *cqe,
					ktime_t *time)
{
	if (unlikely(!nes_cq_has_room(cq)))
		return false;
	__nes_cq_post(cq, cqe, time);
	return true;
}

#endif
