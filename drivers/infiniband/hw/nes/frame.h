/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A view of a frame as it was on the wire, whatever the stack has done to it */
#ifndef NES_FRAME_H
#define NES_FRAME_H

#include <linux/if_vlan.h>
#include <linux/skbuff.h>
#include <linux/uio.h>

#include "classify.h"

struct nes_frame {
	u32 len;
	/* The first bytes, in one piece: all of them, or a full window at least */
	const u8 *head;
	u32 head_len;
	/* Holds the rest: byte n of the frame is at offset n + skb_offset. */
	struct sk_buff *skb;
	int skb_offset;
	/* It is still to be split, or to have its checksum finished. */
	bool unfinished;
	/* For checksum.c: positive if right, negative if not, 0 if unknown */
	s8 checksums;
	struct nes_headers headers;
	u8 window[NES_HEADER_WINDOW];
};

bool nes_frame_init_window(struct nes_frame *frame);
int nes_frame_scatter_slow(const struct nes_frame *frame,
			   const struct kvec *segs);
struct sk_buff *nes_frame_finish(const struct nes_frame *frame);

static inline void nes_frame_init_flat(struct nes_frame *frame, const u8 *data,
				       u32 len)
{
	frame->len = len;
	frame->head = data;
	frame->head_len = len;
	frame->skb = NULL;
	frame->unfinished = false;
	frame->checksums = 0;
	nes_classify(data, len, &frame->headers);
}

/*
 * @skb has a whole Ethernet header at its MAC header, and may be shared. Returns
 * false if its bytes cannot be read.
 */
static __always_inline bool nes_frame_init(struct nes_frame *frame,
					   struct sk_buff *skb)
{
	frame->skb = skb;
	frame->skb_offset = skb_mac_offset(skb);
	frame->len = skb->len - frame->skb_offset;
	frame->head = skb_mac_header(skb);
	frame->head_len = frame->len;
	frame->unfinished = skb->ip_summed == CHECKSUM_PARTIAL ||
			    (skb_is_gso(skb) && skb_shinfo(skb)->gso_type);
	frame->checksums = 0;

	if ((skb_is_nonlinear(skb) || skb_vlan_tag_present(skb)) &&
	    !nes_frame_init_window(frame))
		return false;
	nes_classify(frame->head, frame->head_len, &frame->headers);
	return true;
}

/* Copy the frame to @segs, which have room for it. */
static __always_inline int nes_frame_scatter(const struct nes_frame *frame,
					     const struct kvec *segs)
{
	if (frame->head_len != frame->len || segs->iov_len < frame->len)
		return nes_frame_scatter_slow(frame, segs);
	memcpy(segs->iov_base, frame->head, frame->len);
	return 0;
}

#endif
