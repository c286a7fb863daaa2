// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Sending with no system calls. The process lends one of its threads, which
 * stays in the kernel; so its time, cgroup, affinity and end are the process's.
 *
 * A doorbell sends for itself and wakes the thread only for what comes later.
 * No frame therefore depends on a wake-up.
 */
#include <linux/sched/signal.h>

#include "sksq.h"

static void nes_sqpoll_show(struct nes_sq *sq, bool watching)
{
	spin_lock_bh(&sq->lock);
	nes_ring_change_flags(&sq->ring, NES_RING_WATCHED,
			      watching ? NES_RING_WATCHED : 0);
	spin_unlock_bh(&sq->lock);
}

/* Watch the ring until it has been idle for @idle jiffies, or we must go. */
static void nes_sqpoll_watch(struct nes_qp *qp, unsigned long idle)
{
	const u32 *producer = &qp->sq.ring.header->producer;
	unsigned long deadline = jiffies + idle;
	u32 seen = READ_ONCE(*producer);

	nes_sqpoll_show(&qp->sq, true);
	while (time_before_eq(jiffies, deadline) && !signal_pending(current) &&
	       !nes_qp_dead(qp)) {
		u32 now = READ_ONCE(*producer);

		if (now != seen) {
			seen = now;
			nes_sq_ring(qp);
			deadline = jiffies + idle;
		}
		cpu_relax();
		cond_resched();
	}

	clear_bit(NES_QP_RUNG, &qp->bits);
	nes_sqpoll_show(&qp->sq, false);
	/* Either we see a new request, or its poster sees the flag down. */
	smp_mb();
	nes_sq_ring(qp);
}

static bool nes_sqpoll_wanted(struct nes_qp *qp)
{
	return test_bit(NES_QP_RUNG, &qp->bits) || nes_qp_dead(qp);
}

int nes_sqpoll(struct nes_qp *qp, unsigned long idle_ms)
{
	if (idle_ms > NES_SKSQ_MAX_IDLE_MS)
		return -EINVAL;
	if (test_and_set_bit_lock(NES_QP_POLLED, &qp->bits))
		return -EBUSY;

	while (!nes_qp_dead(qp) && !signal_pending(current))
		if (!wait_event_interruptible(qp->sq.poller_wait,
					      nes_sqpoll_wanted(qp)))
			nes_sqpoll_watch(qp, msecs_to_jiffies(idle_ms));

	clear_bit_unlock(NES_QP_POLLED, &qp->bits);
	return nes_qp_dead(qp) ? -ENODEV : -EINTR;
}

void nes_sqpoll_wake(struct nes_qp *qp)
{
	if (!test_and_set_bit(NES_QP_RUNG, &qp->bits))
		wake_up(&qp->sq.poller_wait);
}
