// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ib_device: its operations, and what they share */
#include <linux/module.h>
#include <rdma/iw_cm.h>

#include "steer/route.h"
#include "verbs/device.h"
#include "verbs/qp.h"

/*
 * With this operation present, removal destroys a process's objects instead of
 * waiting for it. Its mappings hold their own pages, so there is no more to do.
 */
static void nes_disassociate_ucontext(struct ib_ucontext *context)
{
}

NES_DEFINE_CREATE_CQ_UDATA(nes_create_cq)
NES_DEFINE_REG_USER_MR_DMAH(nes_reg_user_mr)

static const struct ib_device_ops nes_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_NES,
	.uverbs_abi_ver = NES_ABI_VERSION,

	.alloc_pd = nes_alloc_pd,
	.alloc_ucontext = nes_alloc_ucontext,
	.create_cq = NES_CREATE_CQ_OP(nes_create_cq),
	.create_flow = nes_create_flow,
	.create_qp = nes_create_qp,
	.dealloc_pd = nes_dealloc_pd,
	.dealloc_ucontext = nes_dealloc_ucontext,
	.dereg_mr = nes_dereg_mr,
	.destroy_cq = nes_destroy_cq,
	.destroy_flow = nes_destroy_flow,
	.destroy_qp = nes_destroy_qp,
	.disassociate_ucontext = nes_disassociate_ucontext,
	.mmap = nes_mmap,
	.mmap_free = nes_mmap_free,
	.modify_cq = nes_modify_cq,
	.modify_qp = nes_modify_qp,
	.query_qp = nes_query_qp,
	.reg_user_mr = NES_REG_USER_MR_OP(nes_reg_user_mr),
	.req_notify_cq = nes_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_cq, nes_ib_cq, ibcq),
	INIT_RDMA_OBJ_SIZE(ib_pd, nes_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_qp, nes_ib_qp, ibqp),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, nes_context, ibcontext),
	NES_REPORT_PORT_EVENT_OP
};

static void nes_dev_describe(struct nes_dev *dev)
{
	struct ib_device *ibdev = &dev->ibdev;

	/* On any other type of node, UCX would offer UD transports. */
	ibdev->node_type = RDMA_NODE_RNIC;
	strscpy(ibdev->node_desc, "nes raw Ethernet", sizeof(ibdev->node_desc));
	ibdev->phys_port_cnt = 1;
	/* All are alike. Programs for mlx5 expect one for each CPU. */
	ibdev->num_comp_vectors = num_possible_cpus();
	ibdev->driver_def = nes_uapi;
	ibdev->iw_driver_flags = IW_F_NO_PORT_MAP;
	ibdev->uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ);

	ib_set_device_ops(ibdev, &nes_ops);
	ib_set_device_ops(ibdev, &nes_query_ops);
	ib_set_device_ops(ibdev, &nes_rwq_ops);
	ib_set_device_ops(ibdev, &nes_flow_counters_ops);
}

/* @dev is zeroed. @ops is NULL for a netdev with no hardware of ours behind it. */
int nes_dev_init(struct nes_dev *dev, struct net_device *netdev,
		 const struct nes_port_ops *ops, void *ops_data)
{
	int err = nes_port_init(&dev->port, netdev, ops, ops_data);

	if (err)
		return err;
	err = nes_table_init(&dev->table, &dev->port);
	if (err) {
		nes_port_release(&dev->port);
		return err;
	}
	dev->port.receive = nes_steer;
	dev->port.owner = &dev->table;

	mutex_init(&dev->lock);
	mutex_init(&dev->feed_lock);
	INIT_LIST_HEAD(&dev->feeds);
	xa_init_flags(&dev->readers, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	xa_init_flags(&dev->regions, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	xa_init_flags(&dev->qps, XA_FLAGS_ALLOC);
	nes_dev_describe(dev);
	return 0;
}

/* Its port is shut, and every object is gone. */
void nes_dev_release(struct nes_dev *dev)
{
	nes_port_release(&dev->port);
	nes_table_release(&dev->table);
	xa_destroy(&dev->qps);
	xa_destroy(&dev->regions);
	xa_destroy(&dev->readers);
	mutex_destroy(&dev->feed_lock);
	mutex_destroy(&dev->lock);
}
