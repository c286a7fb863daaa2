// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * One frame's way into an IMA send queue. The card reads the user's own pages if
 * it can, and otherwise a copy. Both go through the same queue, and so in order.
 */
#include <linux/vmalloc.h>
#include <net/ip.h>
#include <net/tcp.h>

#include "device.h"
#include "ne020_tx.h"
#include "netdev_rx.h"
#include "qp.h"
#include "receive.h"

struct nes_ne020_head {
	struct ethhdr eth;
	struct iphdr ip;
} __packed;

static void nes_ne020_peek(const struct nes_send *send,
			   struct nes_ne020_head *head)
{
	u32 wanted = min_t(u32, send->len, sizeof(*head)), at, len;
	const struct kvec *seg = send->segs;

	memset(head, 0, sizeof(*head));
	for (at = 0; at < wanted; at += len, seg++) {
		len = min_t(size_t, seg->iov_len, wanted - at);
		if (len)
			memcpy((u8 *)head + at, seg->iov_base, len);
	}
}

/* The card is known to sum only plain TCP and UDP packets that fill the frame. */
static bool nes_ne020_can_checksum(const struct nes_ne020_head *head, u32 len)
{
	const struct iphdr ip = head->ip;
	u32 least = ip.protocol == IPPROTO_TCP ? sizeof(struct tcphdr) :
						 sizeof(struct udphdr);

	return head->eth.h_proto == htons(ETH_P_IP) &&
	       ip.version == IPVERSION && ip.ihl * 4 == sizeof(ip) &&
	       (ip.protocol == IPPROTO_TCP || ip.protocol == IPPROTO_UDP) &&
	       !ip_is_fragment(&ip) && ntohs(ip.tot_len) == len - ETH_HLEN &&
	       len >= sizeof(*head) + least;
}

/* Returns false if the frame is in more pieces than the card can gather. */
static bool nes_ne020_gather(const struct nes_send *send,
			     struct ne020_frame *frame)
{
	const struct kvec *seg;
	size_t at, len;

	for (seg = send->segs; seg < send->segs + send->count; seg++) {
		for (at = 0; at < seg->iov_len; at += len) {
			const void *start = seg->iov_base + at;

			if (frame->count == NE020_MAX_FRAGS)
				return false;
			len = min_t(size_t, seg->iov_len - at,
				    PAGE_SIZE - offset_in_page(start));
			ne020_frame_add(frame, vmalloc_to_page(start),
					offset_in_page(start), len);
		}
	}
	return true;
}

/* Might a QP of this device want the frame? The card loops nothing back. */
static bool nes_ne020_loops(struct nes_table *table,
			    const struct nes_ne020_head *head)
{
	union nes_key key;

	if (nes_table_empty(table) || !(head->eth.h_dest[0] & 1))
		return false;
	key.words[0] = get_unaligned((const u64 *)head);
	return READ_ONCE(table->flows) ||
	       nes_table_lookup(table, &table->by_mac, &key);
}

/* Like an engine's queue. @direct tells whether the card reads the user's pages. */
int nes_ne020_post(struct nes_qp *qp, int queue, const struct nes_send *send,
		   bool *direct)
{
	struct ne020_frame frame = { .checksum = send->flags &
						 NES_WQE_IP_CSUM };
	bool tapped = dev_nit_active(qp->port->netdev);
	struct ne020_ima *ima = qp->port->ops_data;
	struct nes_table *table = &qp->dev->table;
	struct sk_buff *copy = NULL;
	struct nes_ne020_head head;
	int err;

	/* The user can still change the bytes, so only a copy can prove a tag. */
	nes_ne020_peek(send, &head);
	*direct = !send->needs_tag &&
		  (!frame.checksum ||
		   nes_ne020_can_checksum(&head, send->len)) &&
		  nes_ne020_gather(send, &frame);

	if (!*direct || tapped || nes_ne020_loops(table, &head)) {
		err = nes_netdev_copy(qp, send, &copy);
		if (err)
			return err;
	}
	if (!*direct) {
		frame = (struct ne020_frame){ .skb = copy };
		ne020_frame_add(&frame, virt_to_page(copy->data),
				offset_in_page(copy->data), copy->len);
	}
	if (ima->ops->post(ima, queue, &frame)) {
		consume_skb(copy);
		return -EAGAIN;
	}
	if (!copy)
		return 0;

	/* Only the next poll frees a posted skb, and that needs our lock. */
	nes_receive_own(table, qp, copy->data, copy->len);
	if (tapped)
		nes_netdev_show_taps(copy);
	if (*direct)
		consume_skb(copy);
	return 0;
}
