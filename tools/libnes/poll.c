// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reading completions, by ibv_poll_cq() and by the extended CQ's iterator */
#include "nes.h"

/* The device is gone: flush, one by one, what it left in our queues. */
static const struct nes_cqe *make_up_flush(struct nes_cq *cq)
{
	for (struct nes_wq *wq = cq->queues; wq; wq = wq->next) {
		struct nes_ring_header *header = wq->ring.header;
		uint32_t index = header->consumer;
		const struct nes_wqe *wqe;

		if (load_acquire(&header->producer) - index - 1 >=
		    wq->ring.depth)
			continue;
		wqe = ring_entry(&wq->ring, index);
		cq->made_up = (struct nes_cqe){
			.wr_id = wqe->wr_id,
			.qp_num = wq->qp_num,
			.status = IBV_WC_WR_FLUSH_ERR,
			.flags = wq->cqe_flags,
		};
		store_release(&header->consumer, index + 1);
		store_release(&wq->polled, index + 1);
		return &cq->made_up;
	}
	return NULL;
}

/* The next completion. It stays in place until release_entries(). */
static inline const struct nes_cqe *next_entry(struct nes_cq *cq,
					       uint32_t flags)
{
	const struct nes_cqe *cqe;
	struct nes_qp *qp;

	if (load_acquire(&cq->ring.header->producer) == cq->index)
		return flags & NES_RING_DEAD ? make_up_flush(cq) : NULL;
	cqe = ring_entry(&cq->ring, cq->index++);

	qp = cqe->qp_num < NES_QPN_LIMIT ? cq->qps[cqe->qp_num] : NULL;
	if (likely(qp)) {
		struct nes_wq *wq = cqe->flags & NES_CQE_RECV ? &qp->rq :
								&qp->sq;

		store_release(&wq->polled, cqe->wqe_index + 1);
	}
	return cqe;
}

/* Read before the producer index: a flag is raised after the last entry. */
static inline uint32_t ring_flags(struct nes_cq *cq)
{
	return load_acquire(&cq->ring.header->flags);
}

/* An idle poller must not keep taking the cache line from the kernel. */
static inline void release_entries(struct nes_cq *cq)
{
	if (cq->ring.header->consumer != cq->index)
		store_release(&cq->ring.header->consumer, cq->index);
}

static inline enum ibv_wc_opcode opcode_of(const struct nes_cqe *cqe)
{
	return cqe->flags & NES_CQE_RECV ? IBV_WC_RECV : IBV_WC_SEND;
}

static inline unsigned int wc_flags_of(const struct nes_cqe *cqe)
{
	return cqe->flags & NES_CQE_IP_CSUM_OK ? IBV_WC_IP_CSUM_OK : 0;
}

int nes_poll_cq(struct ibv_cq *ibcq, int count, struct ibv_wc *wc)
{
	struct nes_cq *cq = (struct nes_cq *)ibcq;
	const struct nes_cqe *cqe;
	uint32_t flags;
	int got;

	pthread_spin_lock(&cq->lock);
	flags = ring_flags(cq);
	for (got = 0; got < count; got++) {
		cqe = next_entry(cq, flags);
		if (!cqe)
			break;
		wc[got] = (struct ibv_wc){
			.wr_id = cqe->wr_id,
			.status = cqe->status,
			.opcode = opcode_of(cqe),
			.byte_len = cqe->byte_len,
			.qp_num = cqe->qp_num,
			.wc_flags = wc_flags_of(cqe),
		};
	}
	release_entries(cq);
	pthread_spin_unlock(&cq->lock);
	return unlikely(!got && flags & NES_RING_OVERRUN) ? -EOVERFLOW : got;
}

static int next_poll(struct ibv_cq_ex *ibcq)
{
	struct nes_cq *cq = (struct nes_cq *)ibcq;
	uint32_t flags = ring_flags(cq);
	const struct nes_cqe *cqe;

	/* Free the entry at once: the caller may post again before it goes on. */
	cqe = next_entry(cq, flags);
	if (cqe)
		cq->current = *cqe;
	release_entries(cq);
	if (!cqe)
		return flags & NES_RING_OVERRUN ? EOVERFLOW : ENOENT;
	ibcq->wr_id = cq->current.wr_id;
	ibcq->status = cq->current.status;
	return 0;
}

static void end_poll(struct ibv_cq_ex *ibcq)
{
	pthread_spin_unlock(&((struct nes_cq *)ibcq)->lock);
}

static int start_poll(struct ibv_cq_ex *ibcq, struct ibv_poll_cq_attr *attr)
{
	int err;

	if (attr && attr->comp_mask)
		return EINVAL;
	pthread_spin_lock(&((struct nes_cq *)ibcq)->lock);
	err = next_poll(ibcq);
	if (err)
		end_poll(ibcq);
	return err;
}

static const struct nes_cqe *current(struct ibv_cq_ex *ibcq)
{
	return &((struct nes_cq *)ibcq)->current;
}

static enum ibv_wc_opcode read_opcode(struct ibv_cq_ex *cq)
{
	return opcode_of(current(cq));
}

static unsigned int read_wc_flags(struct ibv_cq_ex *cq)
{
	return wc_flags_of(current(cq));
}

static uint32_t read_byte_len(struct ibv_cq_ex *cq)
{
	return current(cq)->byte_len;
}

static uint32_t read_qp_num(struct ibv_cq_ex *cq)
{
	return current(cq)->qp_num;
}

static uint32_t read_flow_tag(struct ibv_cq_ex *cq)
{
	return current(cq)->flow_tag;
}

static uint64_t read_timestamp(struct ibv_cq_ex *cq)
{
	return current(cq)->timestamp;
}

static uint32_t read_zero32(struct ibv_cq_ex *cq)
{
	(void)cq;
	return 0;
}

static uint8_t read_zero8(struct ibv_cq_ex *cq)
{
	(void)cq;
	return 0;
}

/* Programs call readers that they did not ask for, so set them all. */
void nes_set_poll_ops(struct ibv_cq_ex *cq)
{
	cq->start_poll = start_poll;
	cq->next_poll = next_poll;
	cq->end_poll = end_poll;
	cq->read_opcode = read_opcode;
	cq->read_wc_flags = read_wc_flags;
	cq->read_byte_len = read_byte_len;
	cq->read_qp_num = read_qp_num;
	cq->read_flow_tag = read_flow_tag;
	cq->read_completion_ts = read_timestamp;
	cq->read_completion_wallclock_ns = read_timestamp;
	cq->read_vendor_err = read_zero32;
	cq->read_imm_data = read_zero32;
	cq->read_src_qp = read_zero32;
	cq->read_slid = read_zero32;
	cq->read_sl = read_zero8;
	cq->read_dlid_path_bits = read_zero8;
}
