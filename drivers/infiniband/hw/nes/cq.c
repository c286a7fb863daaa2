// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion queues and their events */
#include "caps.h"
#include "context.h"
#include "cq.h"

static void nes_cq_announce(struct nes_cq *cq)
{
	lockdep_assert_held(&cq->lock);

	cq->armed = 0;
	cq->announced = cq->ring.index;
	cq->new_error = false;
	cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

/* A frame cannot ask for a solicited event, so only errors count as one. */
void nes_cq_notify(struct nes_cq *cq, u8 status)
{
	lockdep_assert_held(&cq->lock);

	if (status != IB_WC_SUCCESS)
		cq->new_error = true;
	if (cq->armed & IB_CQ_NEXT_COMP ||
	    (cq->armed && status != IB_WC_SUCCESS))
		nes_cq_announce(cq);
}

void nes_cq_overrun(struct nes_cq *cq)
{
	struct ib_event event = {
		.device = cq->ibcq.device,
		.element.cq = &cq->ibcq,
		.event = IB_EVENT_CQ_ERR,
	};

	lockdep_assert_held(&cq->lock);

	if (cq->ring.flags & NES_RING_OVERRUN)
		return;
	nes_ring_change_flags(&cq->ring, 0, NES_RING_OVERRUN);
	cq->ibcq.event_handler(&event, cq->ibcq.cq_context);
	if (cq->armed)
		nes_cq_announce(cq);
}

/*
 * Is there an error from entry @at on? Its place is not enough to tell: user
 * space moves entries towards the newest when it strikes out a QP's, and may be
 * doing so now. It can also move the producer index, so the search is bounded.
 * One that gives up says yes: a spare event does less harm than a lost one.
 */
static bool nes_cq_holds_error(const struct nes_ring *ring, u32 at)
{
	u32 left = 2 * ring->depth;

	/* Pairs with nes_ring_produce(). */
	while (at != smp_load_acquire(&ring->header->producer)) {
		struct nes_cqe *cqe = nes_ring_entry(ring, at++);

		/* If it was moved on and overwritten, we see the copy later. */
		if (smp_load_acquire(&cqe->status) != IB_WC_SUCCESS || !left--)
			return true;
	}
	return false;
}

/*
 * Programs arm and then sleep without polling again, as mlx5 lets them. So a
 * completion that came after the last event, and is unpolled, raises one now.
 */
int nes_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct nes_cq *cq = to_nes_cq(ibcq);
	u32 end, unread;
	bool search;

	spin_lock_bh(&cq->lock);
	end = cq->ring.index;
	unread = min(nes_ring_unread(&cq->ring), cq->ring.depth);
	cq->armed |= flags & IB_CQ_SOLICITED_MASK;
	if (cq->armed & IB_CQ_NEXT_COMP && unread && end != cq->announced)
		nes_cq_announce(cq);
	search = cq->armed && cq->new_error;
	spin_unlock_bh(&cq->lock);

	/* The search can be long, so it holds no lock. */
	if (search && nes_cq_holds_error(&cq->ring, end - unread)) {
		spin_lock_bh(&cq->lock);
		if (cq->armed && cq->new_error)
			nes_cq_announce(cq);
		spin_unlock_bh(&cq->lock);
	}
	return 0;
}

/*
 * Any user may create CQs, and a ring that is not mapped is in nobody's RSS. So
 * those of a user who could not make a QP for them count as locked memory.
 */
static int nes_cq_charge(struct nes_cq *cq, u32 entries)
{
	size_t size = roundup_pow_of_two(entries) * sizeof(struct nes_cqe);

	if (ns_capable_noaudit(&init_user_ns, CAP_NET_RAW))
		return 0;
	return mm_account_pinned_pages(&cq->charge, size) ? -ENOMEM : 0;
}

int nes_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		  struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct nes_cq *cq = to_nes_cq(ibcq);
	struct nes_create_cq_resp resp = {};
	int err;

	err = nes_check_udata(udata, sizeof(resp));
	if (err)
		return err;
	if (attr->flags & ~IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > NES_MAX_CQE)
		return -EINVAL;

	cq->context = nes_context_of(udata);
	if (!atomic_add_unless(&cq->context->cqs, 1, NES_MAX_CQ))
		return -ENOMEM;
	spin_lock_init(&cq->lock);
	cq->timestamps = attr->flags & IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION;

	err = nes_cq_charge(cq, attr->cqe);
	if (err)
		goto err_uncount;
	err = nes_ring_init(&cq->ring, attr->cqe, sizeof(struct nes_cqe));
	if (err)
		goto err_uncharge;
	err = nes_ring_offer(&cq->ring, &cq->context->ibcontext, &resp.ring);
	if (err)
		goto err_release;
	err = ib_copy_to_udata(udata, &resp, sizeof(resp));
	if (err)
		goto err_withdraw;

	ibcq->cqe = cq->ring.depth;
	return 0;

err_withdraw:
	nes_ring_withdraw(&cq->ring);
err_release:
	nes_ring_release(&cq->ring);
err_uncharge:
	mm_unaccount_pinned_pages(&cq->charge);
err_uncount:
	atomic_dec(&cq->context->cqs);
	return err;
}

/* The core has destroyed the CQ's QPs, so nothing else refers to it. */
int nes_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct nes_cq *cq = to_nes_cq(ibcq);

	nes_ring_change_flags(&cq->ring, 0, NES_RING_DEAD);
	nes_ring_withdraw(&cq->ring);
	nes_ring_release(&cq->ring);
	mm_unaccount_pinned_pages(&cq->charge);
	atomic_dec(&cq->context->cqs);
	return 0;
}
