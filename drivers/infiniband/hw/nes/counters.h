/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Counters. Each work queue keeps its own; a port's are summed when read. */
#ifndef NES_COUNTERS_H
#define NES_COUNTERS_H

#include <linux/tracepoint-defs.h>
#include <linux/u64_stats_sync.h>
#include <rdma/ib_verbs.h>
#include <rdma/nes-abi.h>

enum nes_counter {
	NES_TX_FRAMES,
	NES_TX_BYTES,
	NES_TX_DIRECT,
	NES_TX_STALLS,
	NES_TX_LINK_DOWN,
	NES_TX_INTERFACE_DROP,
	NES_TX_BAD_REQUEST,
	NES_TX_FLUSHED,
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
	NES_RX_OVER_BUDGET,
	NES_RX_DIRECT,
	NES_COUNTER_COUNT
};

static_assert(NES_TX_BYTES - NES_TX_FRAMES == 1);
static_assert(NES_RX_BYTES - NES_RX_FRAMES == 1);

/* Writers hold the work queue's lock. Readers take no lock. */
struct nes_counters {
	struct u64_stats_sync sync;
	/* Identify the queue in tracepoints */
	int ifindex;
	u32 qpn;
	/* User space's copy, which the kernel only writes; or NULL */
	struct nes_counter_entry *shared;
	u64_stats_t value[NES_COUNTER_COUNT];
};

extern const struct rdma_stat_desc nes_counter_descs[NES_COUNTER_COUNT];

/*
 * Does it count dropped frames? Any counter that is not listed here does. Programs
 * keep no list of their own: a QP's netlink entry names its drop counters.
 */
static inline bool nes_counter_is_drop(enum nes_counter which)
{
	switch (which) {
	case NES_TX_FRAMES:
	case NES_TX_BYTES:
	case NES_TX_DIRECT:
	case NES_TX_STALLS:
	case NES_RX_FRAMES:
	case NES_RX_BYTES:
	case NES_RX_DIRECT:
		return false;
	default:
		return true;
	}
}

/* Update user space's copy, which must exist. */
static inline void nes_counter_publish(struct nes_counters *counters,
				       enum nes_counter which)
{
	/* Atomic, so that a 32-bit CPU's store does not tear. */
	atomic64_set((atomic64_t *)&counters->shared[which].value,
		     u64_stats_read(&counters->value[which]));
}

static inline void nes_count(struct nes_counters *counters,
			     enum nes_counter which, u32 amount)
{
	u64_stats_update_begin(&counters->sync);
	u64_stats_add(&counters->value[which], amount);
	u64_stats_update_end(&counters->sync);
	if (unlikely(counters->shared))
		nes_counter_publish(counters, which);
}

/* @which is NES_TX_FRAMES or NES_RX_FRAMES. The count of bytes follows it. */
static __always_inline void nes_count_frames(struct nes_counters *counters,
					     enum nes_counter which, u32 frames,
					     u32 bytes)
{
	u64_stats_update_begin(&counters->sync);
	u64_stats_add(&counters->value[which], frames);
	u64_stats_add(&counters->value[which + 1], bytes);
	u64_stats_update_end(&counters->sync);
	if (unlikely(counters->shared)) {
		nes_counter_publish(counters, which);
		nes_counter_publish(counters, which + 1);
	}
}

DECLARE_TRACEPOINT(nes_receive);
void nes_trace_receive(const struct nes_counters *counters, u32 bytes);

static __always_inline void nes_count_received(struct nes_counters *counters,
					       u32 bytes)
{
	nes_count_frames(counters, NES_RX_FRAMES, 1, bytes);
	/* In line, the tracepoint would take a register from the delivery loop. */
	if (tracepoint_enabled(nes_receive))
		nes_trace_receive(counters, bytes);
}

void nes_count_drops(struct nes_counters *counters, enum nes_counter why,
		     u32 frames);
void nes_counters_sum(const struct nes_counters *counters,
		      u64 sum[NES_COUNTER_COUNT]);

#endif
