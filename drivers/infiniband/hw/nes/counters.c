// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "counters.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

const struct rdma_stat_desc nes_counter_descs[NES_COUNTER_COUNT] = {
	[NES_TX_FRAMES].name = "tx_frames",
	[NES_TX_BYTES].name = "tx_bytes",
	[NES_TX_DIRECT].name = "tx_direct",
	[NES_TX_STALLS].name = "tx_stalls",
	[NES_TX_LINK_DOWN].name = "tx_link_down",
	[NES_TX_INTERFACE_DROP].name = "tx_interface_drop",
	[NES_TX_BAD_REQUEST].name = "tx_bad_request",
	[NES_TX_FLUSHED].name = "tx_flushed",
	[NES_RX_FRAMES].name = "rx_frames",
	[NES_RX_BYTES].name = "rx_bytes",
	[NES_RX_NO_BUFFER].name = "rx_no_buffer",
	[NES_RX_NOT_READY].name = "rx_not_ready",
	[NES_RX_TOO_LONG].name = "rx_too_long",
	[NES_RX_BAD_REQUEST].name = "rx_bad_request",
	[NES_RX_CQ_OVERRUN].name = "rx_cq_overrun",
	[NES_RX_RULE_DROP].name = "rx_rule_drop",
	[NES_RX_NO_MEMORY].name = "rx_no_memory",
	[NES_RX_MALFORMED].name = "rx_malformed",
	[NES_RX_OVER_BUDGET].name = "rx_over_budget",
	[NES_RX_DIRECT].name = "rx_direct",
};

void nes_count_drops(struct nes_counters *counters, enum nes_counter why,
		     u32 frames)
{
	if (!frames)
		return;
	nes_count(counters, why, frames);
	trace_nes_drop(counters, nes_counter_descs[why].name, frames);
}

/* Add the counters to @sum. */
void nes_counters_sum(const struct nes_counters *counters,
		      u64 sum[NES_COUNTER_COUNT])
{
	unsigned int start;
	u64 value;
	int i;

	for (i = 0; i < NES_COUNTER_COUNT; i++) {
		do {
			start = u64_stats_fetch_begin(&counters->sync);
			value = u64_stats_read(&counters->value[i]);
		} while (u64_stats_fetch_retry(&counters->sync, start));
		sum[i] += value;
	}
}

void nes_trace_receive(const struct nes_counters *counters, u32 bytes)
{
	trace_nes_receive(counters, bytes);
}
