// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reading a frame whose bytes are not contiguous */
#include <linux/unaligned.h>

#include "frame/frame.h"

/* The contiguous bytes at offset @at of the fragments: at most *@len of them */
static const u8 *nes_frags_at(const struct skb_shared_info *frags, u32 at,
			      u32 *len)
{
	const skb_frag_t *frag;

	for (frag = frags->frags; frag < frags->frags + frags->nr_frags;
	     at -= skb_frag_size(frag++)) {
		if (at < skb_frag_size(frag)) {
			*len = min(*len, skb_frag_size(frag) - at);
			return skb_frag_address(frag) + at;
		}
	}
	return NULL;
}

static int nes_frame_read_tail(const struct nes_frame *frame, u32 at, u8 *to,
			       u32 len)
{
	at += frame->tail_offset;
	if (frame->skb)
		return skb_copy_bits(frame->skb, at, to, len);

	while (len) {
		u32 part = len;
		const u8 *from = nes_frags_at(frame->frags, at, &part);

		if (!from)
			return -EFAULT;
		memcpy(to, from, part);
		at += part;
		to += part;
		len -= part;
	}
	return 0;
}

int nes_frame_read(const struct nes_frame *frame, u32 at, u8 *to, u32 len)
{
	u32 part = 0;

	if (at < frame->head_len) {
		part = min(len, frame->head_len - at);
		memcpy(to, frame->head + at, part);
	}
	if (part == len)
		return 0;
	return nes_frame_read_tail(frame, at + part, to + part, len - part);
}

/* Copy an skb's headers to the window, and put back a stripped VLAN tag. */
bool nes_frame_gather_head(struct nes_frame *frame)
{
	const struct sk_buff *skb = frame->skb;
	u32 done = 0;

	if (skb_vlan_tag_present(skb)) {
		nes_frame_put_tag(frame, frame->window, frame->head);
		done = 2 * ETH_ALEN + VLAN_HLEN;
	}

	frame->head = frame->window;
	frame->head_len = min_t(u32, frame->len, NES_HEADER_WINDOW);
	return !nes_frame_read_tail(frame, done, frame->window + done,
				    frame->head_len - done);
}

/* Extend a frame from nes_frame_from_buffer() by @len bytes of XDP fragments. */
void nes_frame_add_frags(struct nes_frame *frame,
			 const struct skb_shared_info *frags, u32 len)
{
	u32 wanted;

	frame->skb = NULL;
	frame->frags = frags;
	frame->tail_offset = -frame->head_len;
	frame->len += len;

	wanted = min_t(u32, frame->len, NES_HEADER_WINDOW);
	if (frame->head_len < wanted &&
	    !nes_frame_read(frame, 0, frame->window, wanted)) {
		frame->head = frame->window;
		frame->head_len = wanted;
	}
}

/* Fill @span from byte @at of a frame that is in pieces. */
static noinline int nes_frame_read_span(const struct nes_frame *frame, u32 at,
					struct nes_span span)
{
	while (span.len) {
		void *piece;
		u32 len = nes_span_pull(&span, &piece);

		if (nes_frame_read(frame, at, piece, len))
			return -EFAULT;
		at += len;
	}
	return 0;
}

/* Copy the frame to @spans, which have room for it. */
int nes_frame_scatter(const struct nes_frame *frame,
		      const struct nes_span *spans)
{
	u32 at;

	for (at = 0; at < frame->len; spans++) {
		struct nes_span span = *spans;

		span.len = min(span.len, frame->len - at);
		if (unlikely(at + span.len > frame->head_len)) {
			if (nes_frame_read_span(frame, at, span))
				return -EFAULT;
		} else if (likely(span.len)) {
			nes_pages_write(span.pages, span.offset,
					frame->head + at, span.len);
		}
		at += span.len;
	}
	return 0;
}

/* The Internet checksum of a range that lies past any VLAN tag */
__wsum nes_frame_csum(const struct nes_frame *frame, u32 at, u32 len)
{
	u32 done = 0;
	__wsum sum;

	if (at + len <= frame->head_len)
		return csum_partial(frame->head + at, len, 0);
	if (frame->skb)
		return skb_checksum(frame->skb, frame->tail_offset + at, len,
				    0);

	if (at < frame->head_len)
		done = frame->head_len - at;
	sum = done ? csum_partial(frame->head + at, done, 0) : 0;
	while (done < len) {
		u32 part = len - done;
		const u8 *from = nes_frags_at(
			frame->frags, frame->tail_offset + at + done, &part);

		if (!from)
			break;
		sum = csum_block_add(sum, csum_partial(from, part, 0), done);
		done += part;
	}
	return sum;
}

void nes_spans_read_slow(const struct nes_span *spans, u8 *to, u32 len)
{
	for (; len; spans++) {
		struct nes_span span = *spans;

		while (span.len && len) {
			void *piece;
			u32 part = nes_span_pull(&span, &piece);

			part = min(part, len);
			nes_copy(to, piece, part);
			to += part;
			len -= part;
		}
	}
}

void nes_pages_write_slow(void *const *pages, size_t offset, const u8 *from,
			  u32 len)
{
	size_t part = PAGE_SIZE - offset % PAGE_SIZE;
	void *to;

	pages += offset / PAGE_SIZE;
	to = *pages + offset % PAGE_SIZE;
	do {
		nes_copy(to, from, part);
		from += part;
		len -= part;
		to = *++pages;
		part = PAGE_SIZE;
	} while (len > PAGE_SIZE);
	nes_copy(to, from, len);
}
