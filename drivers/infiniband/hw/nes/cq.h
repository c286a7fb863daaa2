/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_CQ_H
#define NES_CQ_H

#include "ring.h"

struct uverbs_attr_bundle;

struct nes_cq {
	struct ib_cq ibcq;
	struct nes_context *context;
	struct mmpin charge;
	bool timestamps;

	/* Guards what follows. The innermost of our locks. */
	spinlock_t lock ____cacheline_aligned_in_smp;
	struct nes_ring ring;
	/* IB_CQ_SOLICITED, IB_CQ_NEXT_COMP, both, or 0 */
	u8 armed;
	/* The producer index at the last event, and whether an error came since */
	u32 announced;
	bool new_error;
};

static inline struct nes_cq *to_nes_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct nes_cq, ibcq);
}

void nes_cq_overrun(struct nes_cq *cq);
void nes_cq_notify(struct nes_cq *cq, u8 status);

/*
 * Add a completion, with bottom halves off. Returns false if the CQ has
 * overflowed. Copied field by field, @cqe need never be in memory.
 */
static __always_inline bool nes_cq_post(struct nes_cq *cq,
					const struct nes_cqe *cqe)
{
	struct nes_ring *ring = &cq->ring;
	struct nes_cqe *entry;

	spin_lock(&cq->lock);
	if (unlikely(ring->flags || nes_ring_unread(ring) >= ring->depth)) {
		nes_cq_overrun(cq);
		spin_unlock(&cq->lock);
		return false;
	}

	entry = nes_ring_entry(ring, ring->index);
	entry->wr_id = cqe->wr_id;
	entry->timestamp = 0;
	entry->byte_len = cqe->byte_len;
	entry->flow_tag = cqe->flow_tag;
	entry->qp_num = cqe->qp_num;
	entry->wqe_index = cqe->wqe_index;
	entry->status = cqe->status;
	entry->flags = cqe->flags;
	if (unlikely(cq->timestamps))
		entry->timestamp = ktime_get_real_ns();
	nes_ring_produce(ring);

	if (unlikely(cq->armed | cqe->status))
		nes_cq_notify(cq, cqe->status);
	spin_unlock(&cq->lock);
	return true;
}

int nes_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		  struct uverbs_attr_bundle *attrs);
int nes_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);
int nes_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

#endif
