/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A tap, which hands the stack any frame with any offloads, as a guest can */
#ifndef TAP_H
#define TAP_H

#include <linux/virtio_net.h>

#include "tests/harness/frames.h"

#define TCP_HEADERS 54

/* Make t0 and its link. */
int make_tap(void);
/* When this returns, the frame has been steered. False if the tap refused it. */
bool write_tap(int tap, struct virtio_net_hdr offloads,
	       const struct frame *frame);
/* TCP over IPv4, with random data and no transport checksum */
struct frame tcp_frame(size_t payload);
/* Write such a frame, to be cut into segments of @mss. Returns it. */
struct frame write_burst(int tap, size_t payload, uint16_t mss, bool partial);

#endif
