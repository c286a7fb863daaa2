// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Attaching QPs to multicast groups */
#include <linux/etherdevice.h>

#include "device.h"
#include "group.h"
#include "qp.h"

void nes_group_spec(const struct nes_group *group, struct nes_rule_spec *spec)
{
	memset(spec, 0, sizeof(*spec));
	eth_broadcast_addr(spec->mask.dst_mac);
	memcpy(spec->value.dst_mac, group->mac, ETH_ALEN);
	spec->action.level = NES_LEVEL_GROUP;
	spec->action.flags = NES_RULE_TRAP;
	spec->group = *group;
}

/* Does a rule other than @self attach some QP to the same group? */
static bool nes_group_shared(const struct nes_match *match,
			     const struct nes_group *group,
			     const struct nes_rule *self)
{
	const struct nes_rule *rule;

	if (!match)
		return false;
	list_for_each_entry(rule, &match->rules, node)
		if (rule != self &&
		    !memcmp(&rule->group, group, sizeof(*group)))
			return true;
	return false;
}

static int nes_group_add(struct nes_qp *qp, const struct nes_rule_spec *spec)
{
	struct nes_dev *dev = qp->dev;
	struct nes_rule *rule;
	bool first;
	int err;

	first = !nes_group_shared(nes_table_match(&dev->table, spec),
				  &spec->group, NULL);
	if (first && dev->groups == NES_MAX_GROUPS)
		return -ENOSPC;

	rule = nes_table_add(&dev->table, qp, spec);
	if (IS_ERR(rule))
		return PTR_ERR(rule);

	rule->filter.group = &rule->group;
	rule->filter.needs = NES_FILTER_MAC;
	if (rule->group.kind != NES_GROUP_MAC)
		rule->filter.needs |= NES_FILTER_JOIN;
	memcpy(rule->filter.mac, rule->group.mac, ETH_ALEN);
	err = nes_port_add_filter(&dev->port, &rule->filter);
	if (err) {
		nes_table_del(&dev->table, rule);
		return err;
	}

	list_add_tail(&rule->qp_node, &qp->groups);
	qp->group_count++;
	dev->groups += first;
	return 0;
}

static void nes_group_del(struct nes_qp *qp, struct nes_rule *rule)
{
	struct nes_dev *dev = qp->dev;

	dev->groups -= !nes_group_shared(rule->match, &rule->group, rule);
	qp->group_count--;
	list_del(&rule->qp_node);
	nes_port_del_filter(&dev->port, &rule->filter);
	nes_table_del(&dev->table, rule);
}

int nes_group_attach(struct nes_qp *qp, const struct nes_group *group)
{
	struct nes_dev *dev = qp->dev;
	struct nes_rule_spec spec;
	int err = 0;

	nes_group_spec(group, &spec);
	mutex_lock(&dev->lock);
	if (!nes_table_find(&dev->table, qp, &spec))
		err = nes_group_add(qp, &spec);
	mutex_unlock(&dev->lock);
	return err;
}

int nes_group_detach(struct nes_qp *qp, const struct nes_group *group)
{
	struct nes_dev *dev = qp->dev;
	struct nes_rule_spec spec;
	struct nes_rule *rule;

	nes_group_spec(group, &spec);
	mutex_lock(&dev->lock);
	rule = nes_table_find(&dev->table, qp, &spec);
	if (rule)
		nes_group_del(qp, rule);
	mutex_unlock(&dev->lock);
	return rule ? 0 : -EINVAL;
}

void nes_group_detach_all(struct nes_qp *qp)
{
	struct nes_rule *rule, *next;

	mutex_lock(&qp->dev->lock);
	list_for_each_entry_safe(rule, next, &qp->groups, qp_node) {
		nes_group_del(qp, rule);
		cond_resched();
	}
	mutex_unlock(&qp->dev->lock);
}
