// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating, querying and destroying queue pairs, and what WQs share of that */
#include <linux/nsproxy.h>

#include "steer/rules.h"
#include "verbs/device.h"
#include "verbs/qp.h"

static void nes_qp_free(struct kref *kref)
{
	struct nes_qp *qp = container_of(kref, struct nes_qp, kref);

	nes_ring_release(&qp->sq.wq.ring);
	nes_ring_release(&qp->rq.wq.ring);
	if (qp->receiver.rss)
		kvfree_rcu(qp->receiver.rss, rcu);
	if (qp->own_cq)
		nes_cq_free(qp->own_cq);
	mutex_destroy(&qp->lock);
	kfree_rcu(qp, rcu);
}

void nes_qp_put(struct nes_qp *qp)
{
	kref_put(&qp->kref, nes_qp_free);
}

static int nes_qp_init_wq(struct nes_qp *qp, struct nes_wq *wq, u32 depth,
			  u32 max_sge, u32 payload)
{
	wq->fail = nes_qp_fail;
	wq->owner = qp;
	return nes_wq_init(wq, depth, max_sge, payload);
}

/* A QP with its rings, in RESET and on no device. @cap has been checked. */
struct nes_qp *nes_qp_alloc(const struct ib_qp_cap *cap)
{
	const u32 sge_size = sizeof(struct nes_sge);
	u32 recv_sges = max(cap->max_recv_sge, 1U);
	struct nes_qp *qp;

	qp = kzalloc(sizeof(*qp), GFP_KERNEL_ACCOUNT);
	if (!qp)
		return NULL;

	kref_init(&qp->kref);
	mutex_init(&qp->lock);
	INIT_WORK(&qp->flush_work, nes_qp_flush_work);
	init_waitqueue_head(&qp->poller_wait);
	spin_lock_init(&qp->sq.lock);
	qp->sq.max_inline = max(ALIGN(cap->max_inline_data, sge_size),
				cap->max_send_sge * sge_size);
	qp->receiver.rq = &qp->rq;
	INIT_LIST_HEAD(&qp->receiver.groups);

	if (nes_qp_init_wq(qp, &qp->sq.wq, cap->max_send_wr, cap->max_send_sge,
			   qp->sq.max_inline) ||
	    nes_qp_init_wq(qp, &qp->rq.wq, cap->max_recv_wr, recv_sges,
			   recv_sges * sge_size)) {
		nes_qp_put(qp);
		return NULL;
	}
	return qp;
}

static u64 nes_qp_charge(const struct nes_qp *qp)
{
	const struct nes_ring *sq = &qp->sq.wq.ring, *rq = &qp->rq.wq.ring;
	/* The core allocates an ib_qp, but we allocate an ib_wq. */
	u64 core = NES_CHARGE_OBJECT +
		   kmalloc_size_roundup(sizeof(struct nes_ib_qp));

	return NES_CHARGE_OBJECT + (qp->ibqp ? core : 0) +
	       NES_CHARGE_RING(nes_ring_size(sq->depth, sq->stride)) +
	       NES_CHARGE_RING(nes_ring_size(rq->depth, rq->stride));
}

static void nes_qp_get_cap(const struct nes_qp *qp, struct ib_qp_cap *cap)
{
	cap->max_send_wr = qp->sq.wq.ring.depth;
	cap->max_send_sge = qp->sq.wq.max_sge;
	cap->max_inline_data = qp->sq.max_inline;
	cap->max_recv_wr = qp->rq.wq.ring.depth;
	cap->max_recv_sge = qp->rq.wq.max_sge;
}

static int nes_qp_check(struct nes_dev *dev, const struct ib_qp_init_attr *attr)
{
	const struct ib_qp_cap *cap = &attr->cap;
	struct ib_device *ibdev = &dev->ibdev;

	if (attr->qp_type != IB_QPT_RAW_PACKET)
		return nes_refuse(ibdev, -EOPNOTSUPP,
				  "QP type %d is not RAW_PACKET",
				  attr->qp_type);
	if (attr->srq)
		return nes_refuse(ibdev, -EOPNOTSUPP, "there are no SRQs");
	if (attr->create_flags & ~IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK)
		return nes_refuse(ibdev, -EOPNOTSUPP,
				  "unsupported QP flags in %#x",
				  attr->create_flags);
	if ((!attr->send_cq && (!attr->rwq_ind_tbl || cap->max_send_wr)) ||
	    (!attr->recv_cq && !attr->rwq_ind_tbl))
		return nes_refuse(ibdev, -EINVAL, "a QP needs both its CQs");
	if (cap->max_send_wr > NES_MAX_WR || cap->max_recv_wr > NES_MAX_WR)
		return nes_refuse(ibdev, -EINVAL,
				  "a work queue has at most %d requests",
				  NES_MAX_WR);
	if (cap->max_send_sge > NES_MAX_SGE || cap->max_recv_sge > NES_MAX_SGE)
		return nes_refuse(ibdev, -EINVAL,
				  "a request has at most %d SGEs", NES_MAX_SGE);
	if (cap->max_inline_data > NES_MAX_INLINE)
		return nes_refuse(ibdev, -EINVAL,
				  "a request has at most %d inline bytes",
				  NES_MAX_INLINE);

	return nes_dev_check_caller(dev);
}

static int nes_qp_check_req(struct ib_device *ibdev,
			    const struct ib_rwq_ind_table *table,
			    const struct nes_create_qp_req *req)
{
	if (!table && memchr_inv(&req->rss, 0, sizeof(req->rss)))
		return nes_refuse(ibdev, -EOPNOTSUPP,
				  "a hash needs an indirection table");
	if (req->rss.fields & ~(u64)NES_RSS_FIELDS)
		return nes_refuse(ibdev, -EOPNOTSUPP,
				  "unsupported hash fields in %#llx",
				  req->rss.fields);
	if (table && table->log_ind_tbl_size && !req->rss.fields)
		return nes_refuse(
			ibdev, -EINVAL,
			"a table of several entries needs hash fields");
	return 0;
}

static bool nes_qp_add_rss(struct nes_qp *qp, struct ib_rwq_ind_table *table,
			   const struct nes_rss_req *req)
{
	qp->own_cq = nes_cq_alloc(0);
	qp->receiver.rss = nes_rss_alloc(to_nes_ind_table(table)->table, req);
	return qp->own_cq && qp->receiver.rss;
}

static struct nes_cq *nes_qp_cq(struct nes_qp *qp, struct ib_cq *ibcq)
{
	return ibcq ? to_nes_ib_cq(ibcq)->cq : qp->own_cq;
}

static void nes_qp_connect(struct nes_qp *qp, struct nes_pd *pd,
			   struct nes_cq *send_cq, struct nes_cq *recv_cq)
{
	struct nes_wq *sq = &qp->sq.wq, *rq = &qp->rq.wq;

	qp->ibdev = pd->ibpd.device;
	qp->context = pd->context;
	qp->port = &to_nes_dev(qp->ibdev)->port;
	qp->receiver.owner = &pd->context->owner;
	qp->receiver.uid = current_fsuid();
	qp->sq.netdev = qp->port->netdev;

	sq->cq = send_cq;
	sq->keys.domain = &pd->domain;
	sq->keys.queue_lock = &qp->sq.lock;
	sq->keys.drain = nes_sq_drain;
	sq->counters.ifindex = qp->port->netdev->ifindex;

	nes_rq_connect(&qp->rq, recv_cq, &pd->domain);
	rq->counters.ifindex = sq->counters.ifindex;
}

static int nes_qp_offer_rings(struct nes_qp *qp, struct ib_udata *udata)
{
	struct ib_ucontext *context = &qp->context->ibcontext;
	struct nes_create_qp_resp resp = {};

	if (nes_ring_offer(&qp->sq.wq.ring, context, &resp.sq) ||
	    nes_ring_offer(&qp->rq.wq.ring, context, &resp.rq))
		return nes_refuse(qp->ibdev, -ENOMEM,
				  "no mmap offset for a ring");
	return nes_udata_write(qp->ibdev, udata, &resp, sizeof(resp));
}

/* A completion names its queue by number, so QPs and WQs share one range. */
static int nes_qp_number(struct nes_qp *qp)
{
	struct nes_dev *dev = to_nes_dev(qp->ibdev);
	int err;

	mutex_lock(&dev->lock);
	err = nes_dev_number(dev, qp, &qp->qpn);
	mutex_unlock(&dev->lock);
	if (err)
		return err;

	qp->receiver.id = qp->qpn;
	qp->sq.wq.counters.qpn = qp->qpn;
	qp->rq.wq.counters.qpn = qp->qpn;
	return 0;
}

/* Free its number, and move its counts into the port's totals. */
static void nes_qp_retire(struct nes_qp *qp)
{
	struct nes_dev *dev = to_nes_dev(qp->ibdev);

	mutex_lock(&dev->lock);
	nes_counters_sum(&qp->sq.wq.counters, dev->retired);
	nes_counters_sum(&qp->rq.wq.counters, dev->retired);
	nes_dev_unnumber(dev, qp->qpn);
	if (qp->ibqp)
		container_of(qp->ibqp, struct nes_ib_qp, ibqp)->qp = NULL;
	mutex_unlock(&dev->lock);
}

static void nes_qp_leave_context(struct nes_qp *qp)
{
	nes_ring_withdraw(&qp->sq.wq.ring);
	nes_ring_withdraw(&qp->rq.wq.ring);
	nes_uncharge(qp->context, nes_qp_charge(qp));
}

/* Add a new QP or WQ to its PD's context and device, and write the response. */
int nes_qp_add(struct nes_qp *qp, struct ib_pd *ibpd, struct ib_cq *send_cq,
	       struct ib_cq *recv_cq, struct ib_udata *udata)
{
	int err;

	nes_qp_connect(qp, to_nes_pd(ibpd), nes_qp_cq(qp, send_cq),
		       nes_qp_cq(qp, recv_cq));
	err = nes_charge(qp->context, nes_qp_charge(qp));
	if (err)
		return err;
	err = nes_qp_offer_rings(qp, udata) ?: nes_qp_number(qp);
	if (err)
		nes_qp_leave_context(qp);
	return err;
}

#define NES_CHARGE_COUNTER_RING NES_CHARGE_RING(PAGE_SIZE)

/* @entries may be NULL. The two queues have no counter in common. */
static void nes_wq_share_counters(struct nes_wq *wq,
				  struct nes_counter_entry *entries)
{
	struct nes_counters *counters = &wq->counters;
	int i;

	spin_lock_bh(wq->keys.queue_lock);
	counters->shared = entries;
	for (i = 0; entries && i < NES_COUNTER_COUNT; i++)
		if (u64_stats_read(&counters->value[i]))
			nes_counter_publish(counters, i);
	spin_unlock_bh(wq->keys.queue_lock);
}

static int nes_counter_ring_init(struct nes_qp *qp, struct nes_ring_info *info)
{
	struct nes_context *context = qp->context;
	struct nes_ring *ring = &qp->counter_ring;
	struct nes_counter_entry *entries;
	int i, err;

	err = nes_charge(context, NES_CHARGE_COUNTER_RING);
	if (err)
		return err;
	if (nes_ring_init(ring, NES_COUNTER_COUNT, sizeof(*entries)))
		goto err_uncharge;

	entries = nes_ring_entry(ring, 0);
	for (i = 0; i < NES_COUNTER_COUNT; i++)
		strscpy(entries[i].name, nes_counter_descs[i].name,
			sizeof(entries[i].name));
	ring->header->producer = NES_COUNTER_COUNT;
	if (nes_ring_offer(ring, &context->ibcontext, info))
		goto err_release;

	nes_wq_share_counters(&qp->sq.wq, entries);
	nes_wq_share_counters(&qp->rq.wq, entries);
	return 0;

err_release:
	nes_ring_release(ring);
	*ring = (struct nes_ring){};
err_uncharge:
	nes_uncharge(context, NES_CHARGE_COUNTER_RING);
	return nes_refuse(qp->ibdev, -ENOMEM,
			  "QP %u: no memory to share its counters", qp->qpn);
}

/* Every call describes the same ring. */
int nes_qp_share_counters(struct nes_qp *qp, struct nes_ring_info *info)
{
	struct nes_ring *ring = &qp->counter_ring;
	int err = 0;

	*info = (struct nes_ring_info){};
	mutex_lock(&qp->lock);
	if (ring->memory)
		nes_ring_describe(ring, info);
	else
		err = nes_counter_ring_init(qp, info);
	mutex_unlock(&qp->lock);
	return err;
}

/* The QP is being destroyed. A mapping keeps the last values. */
static void nes_qp_unshare_counters(struct nes_qp *qp)
{
	struct nes_ring *ring = &qp->counter_ring;

	if (!ring->memory)
		return;
	nes_wq_share_counters(&qp->sq.wq, NULL);
	nes_wq_share_counters(&qp->rq.wq, NULL);
	nes_ring_withdraw(ring);
	nes_ring_release(ring);
	nes_uncharge(qp->context, NES_CHARGE_COUNTER_RING);
}

/* Undo nes_qp_add() and all that followed it. No rule points at the QP. */
void nes_qp_remove(struct nes_qp *qp)
{
	nes_qp_kill(qp);
	nes_keys_release(&qp->sq.wq.keys);
	nes_keys_release(&qp->rq.wq.keys);
	if (qp->rq.card)
		qp->rq.card->release(&qp->rq);
	nes_qp_unshare_counters(qp);
	nes_qp_retire(qp);
	if (qp->sq.sender)
		nes_sender_destroy(qp->sq.sender);
	nes_qp_leave_context(qp);
}

static int nes_qp_add_sender(struct nes_qp *qp)
{
	const struct nes_sender_attr attr = {
		.id = qp->qpn,
		.unused = !qp->sq.wq.ring.depth,
		.counters = &qp->sq.wq.counters,
		.wake = nes_sq_wake,
		.owner = &qp->sq,
	};

	qp->sq.sender = nes_sender_create(qp->port, &attr);
	if (!qp->sq.sender)
		return nes_refuse(qp->ibqp->device, -ENOMEM,
				  "no memory for a QP's sender");
	qp->receiver.sender = qp->sq.sender;
	return 0;
}

int nes_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr,
		  struct ib_udata *udata)
{
	struct nes_dev *dev = to_nes_dev(ibqp->device);
	struct nes_create_qp_req req;
	struct nes_qp *qp;
	int err;

	err = nes_qp_check(dev, attr) ?:
		      nes_udata_read(ibqp->device, udata, &req, sizeof(req));
	if (err)
		return err;
	err = nes_qp_check_req(ibqp->device, attr->rwq_ind_tbl, &req);
	if (err)
		return err;

	qp = nes_qp_alloc(&attr->cap);
	if (!qp)
		return nes_refuse(ibqp->device, -ENOMEM,
				  "no memory for a QP and its rings");
	if (attr->rwq_ind_tbl &&
	    !nes_qp_add_rss(qp, attr->rwq_ind_tbl, &req.rss)) {
		err = nes_refuse(ibqp->device, -ENOMEM,
				 "no memory for a QP's hash");
		goto err_put;
	}
	qp->ibqp = ibqp;
	qp->receiver.blocks_own = attr->create_flags &
				  IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;
	if (attr->sq_sig_type == IB_SIGNAL_ALL_WR)
		qp->sq.forced_flags = NES_WQE_SIGNALED;

	err = nes_qp_add(qp, ibqp->pd, attr->send_cq, attr->recv_cq, udata);
	if (err)
		goto err_put;
	err = nes_qp_add_sender(qp);
	if (err)
		goto err_remove;
	if (qp->port->ops)
		qp->port->ops->offer_rq(qp->sq.sender, &qp->rq,
					&dev->table.lock);

	/* It can do nothing until the core gives its handle to user space. */
	nes_qp_set_state(qp, NES_QP_NEW);
	nes_qp_get_cap(qp, &attr->cap);
	container_of(ibqp, struct nes_ib_qp, ibqp)->qp = qp;
	ibqp->qp_num = qp->qpn;
	ibqp->port = 1;
	return 0;

err_remove:
	nes_qp_remove(qp);
err_put:
	nes_qp_put(qp);
	return err;
}

/* The core has destroyed its flows. This must not fail: see rdma_core.c. */
int nes_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct nes_dev *dev = to_nes_dev(ibqp->device);
	struct nes_qp *qp = to_nes_qp(ibqp);

	nes_group_detach_all(&dev->table, &qp->receiver);
	nes_qp_remove(qp);
	nes_qp_put(qp);
	return 0;
}

int nes_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		 struct ib_qp_init_attr *init_attr)
{
	struct nes_dev *dev = to_nes_dev(ibqp->device);
	struct nes_qp *qp;

	memset(attr, 0, sizeof(*attr));
	memset(init_attr, 0, sizeof(*init_attr));
	attr->qp_state = IB_QPS_ERR;
	attr->port_num = 1;
	attr->path_mtu = ib_mtu_int_to_enum(READ_ONCE(dev->port.netdev->mtu));
	init_attr->qp_type = IB_QPT_RAW_PACKET;

	mutex_lock(&dev->lock);
	qp = to_nes_qp(ibqp);
	if (qp) {
		attr->qp_state = nes_qp_verbs_state(READ_ONCE(qp->state));
		nes_qp_get_cap(qp, &attr->cap);
		init_attr->sq_sig_type = qp->sq.forced_flags ?
						 IB_SIGNAL_ALL_WR :
						 IB_SIGNAL_REQ_WR;
	}
	mutex_unlock(&dev->lock);

	attr->cur_qp_state = attr->qp_state;
	init_attr->cap = attr->cap;
	return 0;
}
