// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What "rdma statistic" and "rdma res show qp -dd" print, and the tracepoints */
#include <rdma/restrack.h>

#include "device.h"
#include "group.h"
#include "qp.h"
#include "stats.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/* Keeps a QP's netlink entry small, however many groups it has. */
#define NES_GROUPS_SHOWN 16

#define NES_RX(counter) (NES_TX_COUNTER_COUNT + (counter))

static const struct rdma_stat_desc nes_counters[NES_COUNTER_COUNT] = {
	[NES_TX_FRAMES].name = "tx_frames",
	[NES_TX_BYTES].name = "tx_bytes",
	[NES_TX_DIRECT].name = "tx_direct",
	[NES_TX_STALLS].name = "tx_stalls",
	[NES_TX_LINK_DOWN].name = "tx_link_down",
	[NES_TX_INTERFACE_DROP].name = "tx_interface_drop",
	[NES_TX_BAD_REQUEST].name = "tx_bad_request",
	[NES_TX_FLUSHED].name = "tx_flushed",
	[NES_RX(NES_RX_FRAMES)].name = "rx_frames",
	[NES_RX(NES_RX_BYTES)].name = "rx_bytes",
	[NES_RX(NES_RX_NO_BUFFER)].name = "rx_no_buffer",
	[NES_RX(NES_RX_NOT_READY)].name = "rx_not_ready",
	[NES_RX(NES_RX_TOO_LONG)].name = "rx_too_long",
	[NES_RX(NES_RX_BAD_REQUEST)].name = "rx_bad_request",
	[NES_RX(NES_RX_CQ_OVERRUN)].name = "rx_cq_overrun",
	[NES_RX(NES_RX_RULE_DROP)].name = "rx_rule_drop",
	[NES_RX(NES_RX_NO_MEMORY)].name = "rx_no_memory",
	[NES_RX(NES_RX_MALFORMED)].name = "rx_malformed",
};

void nes_count_tx_drops(struct nes_qp *qp, enum nes_tx_counter why, u32 frames)
{
	lockdep_assert_held(&qp->sq.lock);

	qp->sq.counters[why] += frames;
	if (frames)
		trace_nes_drop(qp, nes_counters[why].name, frames);
}

void nes_count_rx_drop(struct nes_qp *qp, enum nes_rx_counter why)
{
	lockdep_assert_held(&qp->rq.lock);

	qp->rq.counters[why]++;
	trace_nes_drop(qp, nes_counters[NES_RX(why)].name, 1);
}

void nes_stats_add(u64 *sum, struct nes_qp *qp)
{
	int i;

	nes_qp_lock_queues(qp);
	for (i = 0; i < NES_TX_COUNTER_COUNT; i++)
		*sum++ += qp->sq.counters[i];
	for (i = 0; i < NES_RX_COUNTER_COUNT; i++)
		*sum++ += qp->rq.counters[i];
	nes_qp_unlock_queues(qp);
}

struct rdma_hw_stats *nes_alloc_port_stats(struct ib_device *ibdev, u32 port)
{
	return rdma_alloc_hw_stats_struct(nes_counters, NES_COUNTER_COUNT, 0);
}

int nes_get_port_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats,
		       u32 port, int index)
{
	struct nes_dev *dev = to_nes_dev(ibdev);
	unsigned long qpn;
	struct nes_qp *qp;

	mutex_lock(&dev->lock);
	memcpy(stats->value, dev->retired, sizeof(dev->retired));
	xa_for_each(&dev->qps, qpn, qp)
		nes_stats_add(stats->value, qp);
	mutex_unlock(&dev->lock);
	return NES_COUNTER_COUNT;
}

static int nes_put_groups(struct sk_buff *msg, const struct nes_qp *qp)
{
	char text[NES_GROUP_TEXT_SIZE];
	const struct nes_rule *rule;
	int shown = 0;

	if (rdma_nl_put_driver_u32(msg, "ima_groups",
				   READ_ONCE(qp->ima_groups)) ||
	    rdma_nl_put_driver_u32(msg, "groups", qp->group_count))
		return -EMSGSIZE;
	list_for_each_entry(rule, &qp->groups, qp_node) {
		char name[sizeof("group99")];

		if (shown == NES_GROUPS_SHOWN)
			break;
		snprintf(name, sizeof(name), "group%d", shown++ % 100);
		nes_group_format(&rule->group, text);
		if (rdma_nl_put_driver_string(msg, name, text))
			return -EMSGSIZE;
	}
	return 0;
}

/* User space writes the producer index, so the ring may claim too much. */
static u32 nes_receives_posted(struct nes_rq *rq)
{
	u32 posted;

	spin_lock_bh(&rq->lock);
	posted = nes_ring_posted(&rq->ring);
	spin_unlock_bh(&rq->lock);
	return posted > rq->ring.depth ? 0 : posted;
}

static int nes_put_qp(struct sk_buff *msg, struct nes_qp *qp)
{
	u64 counts[NES_COUNTER_COUNT] = {};
	int i;

	if (rdma_nl_put_driver_string(msg, "doorbell", nes_qp_doorbell(qp)) ||
	    rdma_nl_put_driver_string(msg, "path", qp->sq.engine->name))
		return -EMSGSIZE;

	nes_stats_add(counts, qp);
	for (i = 0; i < NES_COUNTER_COUNT; i++)
		if (rdma_nl_put_driver_u64(msg, nes_counters[i].name,
					   counts[i]))
			return -EMSGSIZE;
	if (rdma_nl_put_driver_u32(msg, "rx_posted",
				   nes_receives_posted(&qp->rq)))
		return -EMSGSIZE;
	return nes_put_groups(msg, qp);
}

int nes_fill_res_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp)
{
	struct nes_dev *dev = to_nes_dev(ibqp->device);
	struct nlattr *table;
	int err = 0;

	table = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_DRIVER);
	if (!table)
		return -EMSGSIZE;

	mutex_lock(&dev->lock);
	if (to_nes_qp(ibqp))
		err = nes_put_qp(msg, to_nes_qp(ibqp));
	mutex_unlock(&dev->lock);

	if (err)
		nla_nest_cancel(msg, table);
	else
		nla_nest_end(msg, table);
	return err;
}
