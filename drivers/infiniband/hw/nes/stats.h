/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Counters. Each QP keeps its own; a port's are the sum, taken when read. */
#ifndef NES_STATS_H
#define NES_STATS_H

#include <rdma/ib_verbs.h>

enum nes_tx_counter {
	NES_TX_FRAMES,
	NES_TX_BYTES,
	NES_TX_DIRECT,
	NES_TX_STALLS,
	NES_TX_LINK_DOWN,
	NES_TX_INTERFACE_DROP,
	NES_TX_BAD_REQUEST,
	NES_TX_FLUSHED,
	NES_TX_COUNTER_COUNT
};

enum nes_rx_counter {
	NES_RX_FRAMES,
	NES_RX_BYTES,
	NES_RX_NO_BUFFER,
	NES_RX_NOT_READY,
	NES_RX_TOO_LONG,
	NES_RX_BAD_REQUEST,
	NES_RX_CQ_OVERRUN,
	NES_RX_RULE_DROP,
	NES_RX_NO_MEMORY,
	NES_RX_MALFORMED,
	NES_RX_COUNTER_COUNT
};

/* Where both kinds stand in one array, the send counters come first. */
#define NES_COUNTER_COUNT (NES_TX_COUNTER_COUNT + NES_RX_COUNTER_COUNT)

struct nes_qp;

void nes_stats_add(u64 *sum, struct nes_qp *qp);
void nes_count_tx_drops(struct nes_qp *qp, enum nes_tx_counter why, u32 frames);
void nes_count_rx_drop(struct nes_qp *qp, enum nes_rx_counter why);

struct rdma_hw_stats *nes_alloc_port_stats(struct ib_device *ibdev, u32 port);
int nes_get_port_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats,
		       u32 port, int index);
int nes_fill_res_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp);

#endif
