// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating, querying and destroying queue pairs */
#include <linux/nsproxy.h>

#include "context.h"
#include "cq.h"
#include "device.h"
#include "group.h"
#include "qp.h"

static void nes_qp_free(struct kref *kref)
{
	struct nes_qp *qp = container_of(kref, struct nes_qp, kref);

	nes_ring_release(&qp->sq.ring);
	nes_ring_release(&qp->rq.ring);
	nes_skb_pages_release(&qp->sq.tx.pages);
	mutex_destroy(&qp->lock);
	kfree_rcu(qp, rcu);
}

void nes_qp_put(struct nes_qp *qp)
{
	kref_put(&qp->kref, nes_qp_free);
}

/* A QP with its rings, as yet tied to nothing. @cap has been checked. */
struct nes_qp *nes_qp_alloc(const struct ib_qp_cap *cap)
{
	const u32 sge_size = sizeof(struct nes_sge);
	struct nes_qp *qp;

	qp = kzalloc(sizeof(*qp), GFP_KERNEL_ACCOUNT);
	if (!qp)
		return NULL;

	qp->state = NES_QP_NEW;
	kref_init(&qp->kref);
	mutex_init(&qp->lock);
	INIT_WORK(&qp->flush_work, nes_qp_flush_work);
	INIT_LIST_HEAD(&qp->groups);

	nes_sq_init(qp);
	qp->sq.max_sge = cap->max_send_sge;
	qp->sq.max_inline = max(ALIGN(cap->max_inline_data, sge_size),
				cap->max_send_sge * sge_size);
	spin_lock_init(&qp->rq.lock);
	qp->rq.max_sge = cap->max_recv_sge;

	if (nes_ring_init(&qp->sq.ring, cap->max_send_wr,
			  sizeof(struct nes_wqe) + qp->sq.max_inline) ||
	    nes_ring_init(&qp->rq.ring, cap->max_recv_wr,
			  sizeof(struct nes_wqe) + qp->rq.max_sge * sge_size)) {
		nes_qp_put(qp);
		return NULL;
	}
	return qp;
}

static void nes_qp_get_cap(const struct nes_qp *qp, struct ib_qp_cap *cap)
{
	cap->max_send_wr = qp->sq.ring.depth;
	cap->max_send_sge = qp->sq.max_sge;
	cap->max_inline_data = qp->sq.max_inline;
	cap->max_recv_wr = qp->rq.ring.depth;
	cap->max_recv_sge = qp->rq.max_sge;
}

static int nes_qp_check(struct nes_dev *dev, const struct ib_qp_init_attr *attr)
{
	const struct ib_qp_cap *cap = &attr->cap;

	if (attr->qp_type != IB_QPT_RAW_PACKET || attr->srq ||
	    attr->rwq_ind_tbl ||
	    attr->create_flags & ~IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK)
		return -EOPNOTSUPP;
	if (!attr->send_cq || !attr->recv_cq || cap->max_send_wr > NES_MAX_WR ||
	    cap->max_recv_wr > NES_MAX_WR || cap->max_send_sge > NES_MAX_SGE ||
	    cap->max_recv_sge > NES_MAX_SGE ||
	    cap->max_inline_data > NES_MAX_INLINE)
		return -EINVAL;

	/* The core checked CAP_NET_RAW, but shows the device to every namespace. */
	if (!net_eq(current->nsproxy->net_ns, dev->port.net))
		return -EPERM;
	return 0;
}

static void nes_qp_connect(struct nes_qp *qp, struct ib_qp *ibqp,
			   const struct ib_qp_init_attr *attr)
{
	struct nes_dev *dev = to_nes_dev(ibqp->device);

	qp->ibqp = ibqp;
	qp->dev = dev;
	qp->port = &dev->port;
	qp->ifindex = dev->port.netdev->ifindex;
	qp->block_loopback = attr->create_flags &
			     IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;

	qp->sq.cq = to_nes_cq(attr->send_cq);
	qp->sq.keys.mrs = &dev->mrs;
	qp->sq.keys.pd = to_nes_pd(ibqp->pd);
	if (attr->sq_sig_type == IB_SIGNAL_ALL_WR)
		qp->sq.forced_flags = NES_WQE_SIGNALED;

	qp->rq.cq = to_nes_cq(attr->recv_cq);
	qp->rq.keys = qp->sq.keys;
	qp->rq.keys.write = true;
}

static int nes_qp_offer_rings(struct nes_qp *qp, struct ib_udata *udata)
{
	struct ib_ucontext *context = &nes_context_of(udata)->ibcontext;
	struct nes_create_qp_resp resp = {};

	return nes_ring_offer(&qp->sq.ring, context, &resp.sq)	       ?:
		       nes_ring_offer(&qp->rq.ring, context, &resp.rq) ?:
		       ib_copy_to_udata(udata, &resp, sizeof(resp));
}

static void nes_qp_withdraw_rings(struct nes_qp *qp)
{
	nes_ring_withdraw(&qp->sq.ring);
	nes_ring_withdraw(&qp->rq.ring);
}

static int nes_qp_number(struct nes_qp *qp)
{
	struct nes_dev *dev = qp->dev;
	int err;

	mutex_lock(&dev->lock);
	err = xa_alloc_cyclic(&dev->qps, &qp->qpn, qp,
			      XA_LIMIT(NES_FIRST_QPN, NES_QPN_LIMIT - 1),
			      &dev->next_qpn, GFP_KERNEL);
	mutex_unlock(&dev->lock);
	return err < 0 ? -ENOMEM : 0;
}

int nes_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr,
		  struct ib_udata *udata)
{
	struct nes_dev *dev = to_nes_dev(ibqp->device);
	struct nes_pd *pd = to_nes_pd(ibqp->pd);
	struct nes_qp *qp;
	int err;

	err = nes_qp_check(dev, attr) ?:
		      nes_check_udata(udata, sizeof(struct nes_create_qp_resp));
	if (err)
		return err;

	qp = nes_qp_alloc(&attr->cap);
	if (!qp)
		return -ENOMEM;
	nes_qp_connect(qp, ibqp, attr);

	/* It can do nothing until the core gives its handle to user space. */
	err = nes_qp_offer_rings(qp, udata) ?: nes_qp_number(qp);
	if (err) {
		nes_qp_withdraw_rings(qp);
		nes_qp_put(qp);
		return err;
	}
	if (dev->port.ops->attach_qp)
		dev->port.ops->attach_qp(qp);

	mutex_lock(&pd->lock);
	list_add(&qp->pd_node, &pd->qps);
	mutex_unlock(&pd->lock);

	nes_qp_get_cap(qp, &attr->cap);
	container_of(ibqp, struct nes_ib_qp, ibqp)->qp = qp;
	ibqp->qp_num = qp->qpn;
	ibqp->port = 1;
	return 0;
}

/* The core has destroyed its flows. This must not fail: see rdma_core.c. */
int nes_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct nes_dev *dev = to_nes_dev(ibqp->device);
	struct nes_pd *pd = to_nes_pd(ibqp->pd);
	struct nes_qp *qp = to_nes_qp(ibqp);

	nes_group_detach_all(qp);
	nes_qp_kill(qp);

	/* It touches no region now, so deregistration need not wait for it. */
	mutex_lock(&pd->lock);
	list_del(&qp->pd_node);
	mutex_unlock(&pd->lock);

	mutex_lock(&dev->lock);
	nes_stats_add(dev->retired, qp);
	xa_erase(&dev->qps, qp->qpn);
	container_of(ibqp, struct nes_ib_qp, ibqp)->qp = NULL;
	mutex_unlock(&dev->lock);

	if (dev->port.ops->detach_qp)
		dev->port.ops->detach_qp(qp);
	nes_qp_withdraw_rings(qp);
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

const char *nes_qp_doorbell(const struct nes_qp *qp)
{
	if (test_bit(NES_QP_POLLED, &qp->bits))
		return "sqpoll";
	return test_bit(NES_QP_BOUND, &qp->bits) ? "nes_ud_sksq" : "uverbs";
}
