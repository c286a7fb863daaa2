/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The send queue: checks requests, feeds an engine, and completes in order */
#ifndef NES_SQ_H
#define NES_SQ_H

#include <linux/hrtimer.h>

#include "mr.h"
#include "netdev_tx.h"
#include "ring.h"
#include "stats.h"

struct nes_qp;

struct nes_sq {
	/* Guards what follows, and is held across the engine's queue and push */
	spinlock_t lock;
	/* ring.index is the oldest request that has not completed */
	struct nes_ring ring;
	/* Requests from ring.index on that the engine has taken */
	u32 in_flight;
	/* Bit n: request ring.index + n wants a completion */
	u64 signaled;
	u64 wr_ids[NES_SEND_WINDOW];

	struct nes_keys keys;
	struct nes_cq *cq;
	u32 max_sge;
	u32 max_inline;
	/* NES_WQE_SIGNALED if every request is */
	u32 forced_flags;

	const struct nes_send_engine *engine;
	/* For an engine other than the netdev's */
	void *engine_data;
	struct nes_netdev_tx tx;

	/* Nothing tells a module that a NIC's queue has woken, so we look. */
	struct hrtimer retry;
	u32 retry_ns;
	u64 counters[NES_TX_COUNTER_COUNT];

	/* For sqpoll.c; not guarded by the lock */
	wait_queue_head_t poller_wait;
};

void nes_sq_init(struct nes_qp *qp);
int nes_sq_ring(struct nes_qp *qp);
void nes_sq_resume(struct nes_qp *qp);
void nes_sq_forget_keys(struct nes_qp *qp);
void nes_sq_stop(struct nes_qp *qp);

#endif
