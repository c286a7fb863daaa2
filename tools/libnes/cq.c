// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The life of a completion queue */
#include "nes.h"

#define TIMESTAMP_FLAGS                        \
	(IBV_WC_EX_WITH_COMPLETION_TIMESTAMP | \
	 IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK)
#define WC_FLAGS \
	(IBV_WC_STANDARD_FLAGS | IBV_WC_EX_WITH_FLOW_TAG | TIMESTAMP_FLAGS)

static int destroy_in_kernel(struct ibv_context *context, uint32_t handle,
			     struct ib_uverbs_destroy_cq_resp *resp)
{
	struct ib_uverbs_destroy_cq req = { .cq_handle = handle };

	return COMMAND(context, IB_USER_VERBS_CMD_DESTROY_CQ, &req, sizeof(req),
		       resp, sizeof(*resp));
}

static struct nes_cq *create(struct ibv_context *context, uint32_t cqe,
			     struct ibv_comp_channel *channel, uint32_t vector,
			     uint32_t flags)
{
	struct nes_cq *cq = calloc(1, sizeof(*cq));
	struct ib_uverbs_ex_create_cq req = {
		.user_handle = (uintptr_t)cq,
		.cqe = cqe,
		.comp_vector = vector,
		.comp_channel = channel ? channel->fd : -1,
		.flags = flags,
	};
	struct ib_uverbs_destroy_cq_resp unused;
	struct ib_uverbs_ex_create_cq_resp resp;
	struct nes_create_cq_resp ours;
	int err;

	if (!cq)
		return NULL;
	err = COMMAND(context, EXTENDED(IB_USER_VERBS_EX_CMD_CREATE_CQ), &req,
		      sizeof(req), &resp, sizeof(resp), &ours, sizeof(ours));
	if (err)
		return fail_with(err, cq);
	err = nes_ring_map(&cq->ring, context->cmd_fd, &ours.ring);
	if (err) {
		destroy_in_kernel(context, resp.base.cq_handle, &unused);
		return fail_with(err, cq);
	}

	cq->cq.handle = resp.base.cq_handle;
	cq->cq.cqe = resp.base.cqe;
	cq->qps = to_context(context)->qps;
	pthread_spin_init(&cq->lock, PTHREAD_PROCESS_PRIVATE);
	return cq;
}

struct ibv_cq *nes_create_cq(struct ibv_context *context, int cqe,
			     struct ibv_comp_channel *channel, int vector)
{
	return (struct ibv_cq *)create(context, cqe, channel, vector, 0);
}

struct ibv_cq_ex *nes_create_cq_ex(struct ibv_context *context,
				   struct ibv_cq_init_attr_ex *attr)
{
	struct nes_cq *cq;

	if (attr->wc_flags & ~WC_FLAGS ||
	    attr->comp_mask & ~IBV_CQ_INIT_ATTR_MASK_FLAGS ||
	    (attr->comp_mask &&
	     attr->flags & ~IBV_CREATE_CQ_ATTR_SINGLE_THREADED))
		return fail_with(EOPNOTSUPP, NULL);

	cq = create(context, attr->cqe, attr->channel, attr->comp_vector,
		    attr->wc_flags & TIMESTAMP_FLAGS ?
			    IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION :
			    0);
	if (cq)
		nes_set_poll_ops(&cq->cq_ex);
	return (struct ibv_cq_ex *)cq;
}

int nes_destroy_cq(struct ibv_cq *ibcq)
{
	struct nes_cq *cq = (struct nes_cq *)ibcq;
	struct ib_uverbs_destroy_cq_resp resp;
	int err;

	/* With the device gone, the kernel is not there to say so. */
	if (cq->queues)
		return EBUSY;
	err = destroy_in_kernel(ibcq->context, ibcq->handle, &resp);
	if (unless_gone(err))
		return err;

	/* An event that has been read points to the CQ until it is acknowledged. */
	pthread_mutex_lock(&ibcq->mutex);
	while (!err &&
	       (ibcq->comp_events_completed != resp.comp_events_reported ||
		ibcq->async_events_completed != resp.async_events_reported))
		pthread_cond_wait(&ibcq->cond, &ibcq->mutex);
	pthread_mutex_unlock(&ibcq->mutex);

	nes_ring_unmap(&cq->ring);
	pthread_spin_destroy(&cq->lock);
	free(cq);
	return 0;
}

int nes_req_notify_cq(struct ibv_cq *cq, int solicited_only)
{
	struct ib_uverbs_req_notify_cq req = {
		.cq_handle = cq->handle,
		.solicited_only = !!solicited_only,
	};

	return COMMAND(cq->context, IB_USER_VERBS_CMD_REQ_NOTIFY_CQ, &req,
		       sizeof(req));
}

void nes_cq_add_queue(struct ibv_cq *ibcq, struct nes_wq *wq)
{
	struct nes_cq *cq = (struct nes_cq *)ibcq;

	pthread_spin_lock(&cq->lock);
	wq->next = cq->queues;
	cq->queues = wq;
	pthread_spin_unlock(&cq->lock);
}

/* Strike out the completions of a queue that has been reset or destroyed. */
void nes_cq_purge(struct ibv_cq *ibcq, struct nes_wq *wq, bool remove)
{
	struct nes_cq *cq = (struct nes_cq *)ibcq;
	struct nes_wq **link = &cq->queues;
	uint32_t from, to;

	pthread_spin_lock(&cq->lock);
	to = load_acquire(&cq->ring.header->producer);
	if (to - cq->index > cq->ring.depth)
		to = cq->index;

	/* The others close up towards the newest, which frees the oldest slots. */
	for (from = to; from != cq->index;) {
		struct nes_cqe *cqe = ring_entry(&cq->ring, --from);

		/* The kernel may be searching, oldest first, for an error. */
		__atomic_thread_fence(__ATOMIC_RELEASE);
		if (cqe->qp_num != wq->qp_num ||
		    (cqe->flags & NES_CQE_RECV) != wq->cqe_flags)
			*(struct nes_cqe *)ring_entry(&cq->ring, --to) = *cqe;
	}
	cq->index = to;
	store_release(&cq->ring.header->consumer, to);

	if (remove) {
		while (*link != wq)
			link = &(*link)->next;
		*link = wq->next;
	}
	pthread_spin_unlock(&cq->lock);
}
