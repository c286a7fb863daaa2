/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The receive queue: copies a frame into the next posted buffer */
#ifndef NES_RQ_H
#define NES_RQ_H

#include "mr.h"
#include "ring.h"
#include "stats.h"

struct nes_frame;
struct nes_qp;

struct nes_rq {
	/* Guards what follows, and is held across the copy */
	spinlock_t lock;
	struct nes_ring ring;
	struct nes_keys keys;
	struct nes_cq *cq;
	u32 max_sge;
	u64 counters[NES_RX_COUNTER_COUNT];
};

/* These two run in a bottom half, under RCU, and take a QP that may be dead. */
void nes_rq_deliver(struct nes_qp *qp, struct nes_frame *frame, u32 tag);
void nes_rq_drop(struct nes_qp *qp, enum nes_rx_counter why);

void nes_rq_forget_keys(struct nes_qp *qp);

#endif
