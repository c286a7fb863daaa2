/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A read-only view of a frame as it was on the wire, with what its source knew
 * about it. It is made from an skb, an XDP buffer or a bare buffer.
 */
#ifndef NES_FRAME_FRAME_H
#define NES_FRAME_FRAME_H

#include <linux/if_vlan.h>
#include <linux/skbuff.h>

#include "frame/classify.h"
#include "frame/span.h"

/* A frame that one of the port's senders is transmitting has that sender's address. */
enum nes_frame_origin {
	NES_FROM_WIRE,
	/* This host is transmitting it, and only sniffers get it. */
	NES_FROM_HOST,
	/* The host's stack is transmitting it, as multicast that the interface's own members get too. */
	NES_FROM_SOCKET,
	/* Receivers have had it already. Only decide whether the host gets it. */
	NES_FROM_SECOND_LOOK,
};

enum nes_csum_verdict {
	NES_CSUM_UNKNOWN,
	/* From the source: CHECKSUM_UNNECESSARY or CHECKSUM_COMPLETE */
	NES_CSUM_L4_VERIFIED,
	NES_CSUM_COMPLETE,
	/* From nes_checksum_ok(), for the IPv4 header and TCP or UDP together */
	NES_CSUM_GOOD,
	NES_CSUM_BAD,
};

/* Zero means that the source does not know. */
struct nes_frame_meta {
	/* enum nes_frame_origin */
	unsigned long origin;
	/* A GSO or GRO packet, or CHECKSUM_PARTIAL: see nes_frame_segment(). */
	u8 needs_segmenting;
	/* enum nes_csum_verdict */
	u8 csum;
	/* From XDP, for a stacked link: a packet socket on the NIC wants it. */
	bool nic_wants;
	u32 napi_id;
	/* The NIC's timestamp, with hw_timestamps; or the time of its first delivery */
	ktime_t time;
	/* Only with NES_CSUM_COMPLETE: the sum of the bytes from -tail_offset on */
	__wsum sum;
};

struct nes_frame {
	/* The first bytes, contiguous: all of them, or NES_HEADER_WINDOW at least */
	const u8 *head;
	u32 head_len;
	u32 len;
	struct nes_frame_meta meta;

	/*
	 * If head_len < len, byte n is at n + tail_offset in the skb or, if that
	 * is NULL, in the fragments.
	 */
	struct sk_buff *skb;
	const struct skb_shared_info *frags;
	int tail_offset;

	/* Filled by nes_frame_parse(). Steering may fill only the layout. */
	struct nes_headers headers;
	u8 window[NES_HEADER_WINDOW];
};

bool nes_frame_gather_head(struct nes_frame *frame);
void nes_frame_add_frags(struct nes_frame *frame,
			 const struct skb_shared_info *frags, u32 len);
int nes_frame_read(const struct nes_frame *frame, u32 at, u8 *to, u32 len);
int nes_frame_scatter(const struct nes_frame *frame,
		      const struct nes_span *spans);
__wsum nes_frame_csum(const struct nes_frame *frame, u32 at, u32 len);

/* segment.c. This is a segment's enum nes_csum_verdict. */
#define nes_segment_verdict(skb) (*(u8 *)(skb)->cb)
u32 nes_frame_count(const struct nes_frame *frame);
struct sk_buff *nes_frame_segment(const struct nes_frame *frame);

/* @len is at least ETH_HLEN. */
static __always_inline void nes_frame_from_buffer(struct nes_frame *frame,
						  const u8 *data, u32 len)
{
	frame->head = data;
	frame->head_len = len;
	frame->len = len;
	memset(&frame->meta, 0, offsetof(struct nes_frame_meta, sum));
}

/* Only the first step of nes_frame_from_skb(), unless the skb is linear and untagged */
static __always_inline void __nes_frame_from_skb(struct nes_frame *frame,
						 struct sk_buff *skb)
{
	struct nes_frame_meta *meta = &frame->meta;

	frame->skb = skb;
	frame->tail_offset = skb_mac_offset(skb);
	nes_frame_from_buffer(frame, skb_mac_header(skb),
			      skb->len - frame->tail_offset);
#ifdef CONFIG_NET_RX_BUSY_POLL
	meta->napi_id = skb->napi_id;
#endif

	if (skb->ip_summed == CHECKSUM_UNNECESSARY) {
		meta->csum = NES_CSUM_L4_VERIFIED;
	} else if (skb->ip_summed == CHECKSUM_COMPLETE) {
		meta->csum = NES_CSUM_COMPLETE;
		meta->sum = skb->csum;
	} else if (skb->ip_summed == CHECKSUM_PARTIAL) {
		meta->needs_segmenting = true;
	}
	if (unlikely(skb_is_gso(skb) && skb_shinfo(skb)->gso_type))
		meta->needs_segmenting = true;
}

/*
 * @skb has a whole Ethernet header at its MAC header, and may be shared. Returns
 * false for an skb whose fragments the CPU cannot read (devmem).
 */
static __always_inline bool nes_frame_from_skb(struct nes_frame *frame,
					       struct sk_buff *skb)
{
	__nes_frame_from_skb(frame, skb);
	return likely(!skb_is_nonlinear(skb) && !skb_vlan_tag_present(skb)) ||
	       nes_frame_gather_head(frame);
}

/* Write @macs and the skb's stripped tag to @head, and count the tag in the frame. */
static inline void nes_frame_put_tag(struct nes_frame *frame, u8 *head,
				     const u8 *macs)
{
	__be16 *tag = (__be16 *)(head + 2 * ETH_ALEN);

	memcpy(head, macs, 2 * ETH_ALEN);
	put_unaligned(frame->skb->vlan_proto, tag);
	put_unaligned(htons(skb_vlan_tag_get(frame->skb)), tag + 1);
	frame->len += VLAN_HLEN;
	frame->tail_offset -= VLAN_HLEN;
}

/* Leave out the FCS that an interface with rx-fcs keeps. */
static inline void nes_frame_strip_fcs(struct nes_frame *frame)
{
	if (frame->len < ETH_HLEN + ETH_FCS_LEN || frame->meta.needs_segmenting)
		return;
	frame->len -= ETH_FCS_LEN;
	frame->head_len = min(frame->head_len, frame->len);
	if (frame->meta.csum == NES_CSUM_COMPLETE)
		frame->meta.csum = NES_CSUM_UNKNOWN;
}

static inline bool nes_frame_is_multicast(const struct nes_frame *frame)
{
	return frame->head[0] & 1;
}

static __always_inline void nes_frame_parse(struct nes_frame *frame)
{
	nes_parse(frame->head, frame->head_len, &frame->headers);
}

#endif
