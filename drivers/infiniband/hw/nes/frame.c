// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/netdevice.h>

#include "caps.h"
#include "frame.h"

/* Gather the headers, and put back the tag that the NIC or the stack took out. */
bool nes_frame_init_window(struct nes_frame *frame)
{
	const struct sk_buff *skb = frame->skb;
	u32 done = 0;

	if (skb_vlan_tag_present(skb)) {
		struct vlan_ethhdr *tagged = (void *)frame->window;

		memcpy(frame->window, frame->head, 2 * ETH_ALEN);
		put_unaligned(skb->vlan_proto, &tagged->h_vlan_proto);
		put_unaligned(htons(skb_vlan_tag_get(skb)),
			      &tagged->h_vlan_TCI);
		done = 2 * ETH_ALEN + VLAN_HLEN;
		frame->len += VLAN_HLEN;
		frame->skb_offset -= VLAN_HLEN;
	}

	frame->head = frame->window;
	frame->head_len = min_t(u32, frame->len, NES_HEADER_WINDOW);
	return !skb_copy_bits(skb, frame->skb_offset + done,
			      frame->window + done, frame->head_len - done);
}

static int nes_frame_read(const struct nes_frame *frame, u32 at, u8 *to,
			  u32 len)
{
	if (at < frame->head_len) {
		u32 part = min(len, frame->head_len - at);

		memcpy(to, frame->head + at, part);
		at += part;
		to += part;
		len -= part;
	}
	return len ? skb_copy_bits(frame->skb, frame->skb_offset + at, to,
				   len) :
		     0;
}

int nes_frame_scatter_slow(const struct nes_frame *frame,
			   const struct kvec *segs)
{
	u32 at, len;

	for (at = 0; at < frame->len; at += len, segs++) {
		len = min_t(size_t, segs->iov_len, frame->len - at);
		if (len && nes_frame_read(frame, at, segs->iov_base, len))
			return -EFAULT;
	}
	return 0;
}

static int nes_frame_finish_checksum(struct sk_buff *skb)
{
	int start = skb_checksum_start_offset(skb);
	int size = skb_csum_is_sctp(skb) ? sizeof(__le32) : sizeof(__sum16);

	if (skb->ip_summed != CHECKSUM_PARTIAL)
		return 0;
	/* A tap's user chooses these offsets, and the helper would warn. */
	if (start < ETH_HLEN ||
	    start + skb->csum_offset + size > skb_headlen(skb))
		return -EINVAL;
	return skb_csum_hwoffload_help(skb, 0);
}

/*
 * Do what a NIC would have done, or undo what GRO did. Returns a list of new
 * skbs, one for each frame, or an error. The host's skb stays as it is.
 */
struct sk_buff *nes_frame_finish(const struct nes_frame *frame)
{
	struct sk_buff *list, *skb, *next;
	int err;

	if (skb_is_gso(frame->skb) &&
	    frame->len / NES_MAX_SEGMENTS >= skb_shinfo(frame->skb)->gso_size)
		return ERR_PTR(-EMSGSIZE);

	list = skb_clone(frame->skb, GFP_ATOMIC | __GFP_NOWARN);
	if (!list)
		return ERR_PTR(-ENOMEM);
	__skb_push(list, -skb_mac_offset(list));

	if (skb_is_gso(list)) {
		struct sk_buff *whole = list;

		/* Segmenting rewrites the headers in place. */
		err = skb_unclone(whole, GFP_ATOMIC | __GFP_NOWARN);
		list = err ? ERR_PTR(err) :
			     __skb_gso_segment(whole, NETIF_F_SG, false);
		if (list)
			consume_skb(whole);
		else
			list = whole;
		if (IS_ERR(list))
			return list;
	}

	skb_list_walk_safe(list, skb, next) {
		err = nes_frame_finish_checksum(skb);
		if (err) {
			kfree_skb_list(list);
			return ERR_PTR(err);
		}
	}
	return list;
}
