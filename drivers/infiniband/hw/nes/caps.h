/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The device's limits. Documentation/verbs.md lists them for users. */
#ifndef NES_CAPS_H
#define NES_CAPS_H

/* For each context, since any user may open one */
#define NES_MAX_PD 4096
#define NES_MAX_CQ 8192
#define NES_MAX_MR (1 << 18)
#define NES_MAX_IND_TABLES 4096
#define NES_MAX_FLOW_COUNTERS (1 << 19)

/* For each object */
#define NES_MAX_CQE (1 << 20)
#define NES_MAX_WR 32768
#define NES_MAX_IND_TABLE_SIZE (1 << IB_USER_VERBS_MAX_LOG_IND_TBL_SIZE)
#define NES_MAX_MR_SIZE (1ULL << 40)

/* For each feed. Its ring has NES_FEED_SIZE bytes by default. */
#define NES_MAX_READERS 256
#define NES_MAX_CHANNELS 16384
#define NES_MIN_FEED_SIZE (512 << 10)
#define NES_FEED_SIZE (2 << 20)
#define NES_MAX_FEED_SIZE (1 << 30)

/* For each device; only holders of CAP_NET_RAW can use these up */
#define NES_FIRST_QPN 2
/* QPs, WQs and feeds together */
#define NES_MAX_QP (NES_QPN_LIMIT - NES_FIRST_QPN)
#define NES_MAX_GROUPS 16384
#define NES_MAX_FLOWS (1 << 19)
/* Attachments and distinct flows together */
#define NES_MAX_RULES (1 << 20)
#define NES_MAX_MASKS 64
/* Rules that share a mask and a value, such as the QPs of one group */
#define NES_MAX_FANOUT 1024
/*
 * The most flows that one frame can match: the sum, over the masks, of the peak
 * number of rules on one value. The groups' mask is not counted.
 */
#define NES_MAX_WIDTH 2048

/* Entries of the GID table. Each costs three sysfs files in every namespace. */
#define NES_MAX_GIDS 32

/* For each GSO or GRO packet. A tap's user chooses the segments' size. */
#define NES_MAX_SEGMENTS 2048
/* Each segment gets a copy of the headers. This many bytes, in all: */
#define NES_MAX_SEGMENT_HEADERS (4 << 20)
/*
 * Bounds the time that one packet, or one batch of sends that loop back, keeps
 * bottom halves off. Each delivery of a frame to a receiver is taken out of it.
 */
#define NES_PACKET_BUDGET (24 << 20)
#define nes_delivery_cost(len) (2048 + (len) / 2)

/* Past this many addresses on the netdev, rules use allmulti or promisc. */
#define NES_MAX_NETDEV_ADDRS 1024

#endif
