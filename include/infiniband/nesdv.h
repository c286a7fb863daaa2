/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * nes's direct verbs: what <infiniband/verbs.h> cannot say. See nesdv(7), and
 * build with "pkg-config --cflags --libs libnesdv".
 */
#ifndef INFINIBAND_NESDV_H
#define INFINIBAND_NESDV_H

#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

bool nesdv_is_supported(struct ibv_device *device);

enum nesdv_attach_flags {
	/* Hide the frames from no flow. Sockets hear beside any attachment. */
	NESDV_ATTACH_SHARE = 1 << 0,
	/* Join by IGMP or MLD, and add no rule. It goes with no other flag. */
	NESDV_ATTACH_JOIN_ONLY = 1 << 1,
};

struct nesdv_attach_attr {
	/* Must be 0. Its bits will announce further fields. */
	uint64_t comp_mask;
	/* enum nesdv_attach_flags */
	uint64_t flags;
	/* As for ibv_attach_mcast() */
	union ibv_gid gid;
	/* An IPv6 or v4-mapped address; all zeros for any source */
	union ibv_gid source;
};

/* These two return 0 or an errno value. */
int nesdv_attach_mcast(struct ibv_qp *qp, const struct nesdv_attach_attr *attr);
int nesdv_detach_mcast(struct ibv_qp *qp, const struct nesdv_attach_attr *attr);

/* Totals since the QP was created. It grows at its end. */
struct nesdv_counts {
	uint64_t tx_frames;
	uint64_t tx_bytes;
	uint64_t tx_direct;
	uint64_t tx_stalls;
	uint64_t tx_link_down;
	uint64_t tx_interface_drop;
	uint64_t tx_bad_request;
	uint64_t tx_flushed;
	uint64_t rx_frames;
	uint64_t rx_bytes;
	uint64_t rx_direct;
	uint64_t rx_no_buffer;
	uint64_t rx_not_ready;
	uint64_t rx_too_long;
	uint64_t rx_bad_request;
	uint64_t rx_cq_overrun;
	uint64_t rx_rule_drop;
	uint64_t rx_no_memory;
	uint64_t rx_malformed;
	uint64_t rx_over_budget;
};

struct nesdv_counters;

/* Returns NULL and sets errno on failure. */
struct nesdv_counters *nesdv_open_counters(struct ibv_qp *qp);
/* @size is sizeof(*counts). It makes no system call, and takes no lock. */
void nesdv_read_counters(const struct nesdv_counters *counters,
			 struct nesdv_counts *counts, size_t size);
void nesdv_close_counters(struct nesdv_counters *counters);

struct nesdv_channel {
	/* As in struct nesdv_attach_attr */
	union ibv_gid group, source;
	/* UDP's destination port, in host order; 0 for any */
	uint16_t port;
};

enum nesdv_feed_flags {
	NESDV_FEED_TIMESTAMPS = 1 << 0,
};

struct nesdv_feed_attr {
	/* Must be 0. Its bits will announce further fields. */
	uint64_t comp_mask;
	/* enum nesdv_feed_flags */
	uint64_t flags;
	const struct nesdv_channel *channels;
	uint32_t count;
	/* Of the ring, in bytes; 0 for the default */
	size_t size;
};

enum nesdv_frame_flags {
	/* As IBV_WC_IP_CSUM_OK */
	NESDV_FRAME_CSUM_OK = 1 << 0,
};

struct nesdv_frame {
	/* From the Ethernet header on. It stays unchanged until the next read. */
	const void *data;
	uint32_t length;
	/* enum nesdv_frame_flags */
	uint16_t flags;
	/* An index in the "channels" that the feed was opened with */
	uint16_t channel;
	/* In nanoseconds, with NESDV_FEED_TIMESTAMPS; or 0 */
	uint64_t time;
};

/* One reader. One thread at a time may use it. */
struct nesdv_feed;

/* Returns NULL and sets errno on failure. Close the feed before @context. */
struct nesdv_feed *nesdv_open_feed(struct ibv_context *context,
				   const struct nesdv_feed_attr *attr);
/* Returns how many frames, 0 if there is none, or -errno. It makes no system call. */
int nesdv_read_feed(struct nesdv_feed *feed, struct nesdv_frame *frames,
		    int max);
/* The frames since the opening that this reader has missed, up to its last read */
uint64_t nesdv_feed_lost(const struct nesdv_feed *feed);
/* For poll() or epoll. It belongs to the feed. */
int nesdv_feed_fd(const struct nesdv_feed *feed);
/* Make that readable only at @frames frames, or @period_us after the first. */
void nesdv_moderate_feed(struct nesdv_feed *feed, uint32_t frames,
			 uint32_t period_us);
void nesdv_close_feed(struct nesdv_feed *feed);

#ifdef __cplusplus
}
#endif

#endif
