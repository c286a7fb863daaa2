/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Frames and GIDs for tests */
#ifndef FRAMES_H
#define FRAMES_H

#include <infiniband/verbs.h>

#include "test.h"

#define FRAME_MAX 9216
/* IEEE's EtherType for experiments */
#define TEST_ETHERTYPE 0x88b5
#define TEST_MAC "01:00:5e:01:02:03"

struct frame {
	size_t len;
	uint8_t data[FRAME_MAX];
};

void parse_mac(const char *text, uint8_t mac[6]);
/* From a MAC, an IPv4 address or an IPv6 address */
union ibv_gid gid_of(const char *text);

/* To @mac, with a payload that depends on @seed */
struct frame raw_frame(const char *mac, size_t len, unsigned int seed);
/* UDP to an IPv4 or IPv6 group, with right checksums */
struct frame udp_frame(const char *group, uint16_t port, size_t payload,
		       unsigned int seed);
struct frame with_tag(struct frame frame, uint16_t tci);
/* The Internet checksum, going on from @sum */
uint16_t sum16(const void *data, size_t len, uint32_t sum);
/* Are the checksums of an untagged TCP or UDP frame with no options right? */
bool checksums_right(const uint8_t *frame);

#endif
