// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating and destroying flows */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>

#include "context.h"
#include "device.h"
#include "flow.h"
#include "qp.h"

struct nes_flow {
	struct ib_flow ibflow;
	struct nes_rule *rule;
};

/* The least that lets every frame of the rule through a NIC. */
static void nes_flow_filter(const struct nes_rule_spec *spec,
			    struct nes_filter *filter)
{
	u16 vid_mask = ntohs(spec->mask.vlan_tci) & VLAN_VID_MASK;

	memcpy(filter->mac, spec->value.dst_mac, ETH_ALEN);
	filter->vid = ntohs(spec->value.vlan_tci) & VLAN_VID_MASK;

	if (is_broadcast_ether_addr(spec->mask.dst_mac))
		filter->needs = NES_FILTER_MAC;
	else if (is_multicast_ether_addr(spec->value.dst_mac))
		filter->needs = NES_FILTER_ALLMULTI;
	else
		filter->needs = NES_FILTER_PROMISC;

	if (vid_mask && vid_mask != VLAN_VID_MASK)
		filter->needs |= NES_FILTER_PROMISC;
	else if (filter->vid && filter->vid != VLAN_VID_MASK)
		filter->needs |= NES_FILTER_VLAN;

	if (spec->action.level == NES_LEVEL_SNIFFER)
		filter->needs |= NES_FILTER_OUTGOING;
}

static struct nes_rule *nes_flow_get_rule(struct nes_qp *qp,
					  const struct nes_rule_spec *spec)
{
	struct nes_dev *dev = qp->dev;
	struct nes_rule *rule;
	int err;

	if (dev->flows == NES_MAX_FLOWS)
		return ERR_PTR(-ENOSPC);

	rule = nes_table_find(&dev->table, qp, spec);
	if (rule) {
		rule->users++;
		return rule;
	}

	rule = nes_table_add(&dev->table, qp, spec);
	if (IS_ERR(rule))
		return rule;
	nes_flow_filter(spec, &rule->filter);
	err = nes_port_add_filter(&dev->port, &rule->filter);
	if (err) {
		nes_table_del(&dev->table, rule);
		return ERR_PTR(err);
	}
	return rule;
}

struct ib_flow *nes_create_flow(struct ib_qp *ibqp, struct ib_flow_attr *attr,
				struct ib_udata *udata)
{
	struct nes_dev *dev = to_nes_dev(ibqp->device);
	struct nes_rule_spec spec;
	struct nes_flow *flow;
	int err;

	err = nes_check_udata(udata, 0) ?: nes_flow_decode(attr, &spec);
	if (err)
		return ERR_PTR(err);
	flow = kzalloc(sizeof(*flow), GFP_KERNEL_ACCOUNT);
	if (!flow)
		return ERR_PTR(-ENOMEM);

	mutex_lock(&dev->lock);
	flow->rule = nes_flow_get_rule(to_nes_qp(ibqp), &spec);
	err = PTR_ERR_OR_ZERO(flow->rule);
	dev->flows += !err;
	mutex_unlock(&dev->lock);

	if (err) {
		kfree(flow);
		return ERR_PTR(err);
	}
	return &flow->ibflow;
}

int nes_destroy_flow(struct ib_flow *ibflow)
{
	struct nes_flow *flow = container_of(ibflow, struct nes_flow, ibflow);
	struct nes_rule *rule = flow->rule;
	struct nes_dev *dev = rule->qp->dev;

	mutex_lock(&dev->lock);
	dev->flows--;
	if (!--rule->users) {
		nes_port_del_filter(&dev->port, &rule->filter);
		nes_table_del(&dev->table, rule);
	}
	mutex_unlock(&dev->lock);
	kfree(flow);
	return 0;
}
