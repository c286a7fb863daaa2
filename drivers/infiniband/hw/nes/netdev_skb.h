/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* New skbs for the frames that a QP sends through its interface */
#ifndef NES_NETDEV_SKB_H
#define NES_NETDEV_SKB_H

#include <linux/etherdevice.h>

/* Each is 32 KiB where memory allows. */
#define NES_SKB_PAGES 8

/*
 * A batch keeps a page busy until it has been sent, so the stack's one-page
 * cache would allocate and clear memory all the time. A page is cut up again
 * only once every skb that had a part of it is freed.
 */
struct nes_skb_pages {
	/* The part of the open page that is left */
	void *next;
	u32 left;
	struct page *open;
	struct page_frag all[NES_SKB_PAGES];
};

/* What an interface needs around a frame */
struct nes_skb_room {
	u32 head;
	u32 total;
};

bool nes_skb_pages_turn(struct nes_skb_pages *pages);
void nes_skb_pages_release(struct nes_skb_pages *pages);

static inline struct nes_skb_room nes_skb_room(const struct net_device *netdev)
{
	u32 head = NET_SKB_PAD + READ_ONCE(netdev->needed_headroom);

	return (struct nes_skb_room){
		head, head + READ_ONCE(netdev->needed_tailroom)
	};
}

/* An skb of @len bytes, all for the caller to fill. Bottom halves are off. */
static __always_inline struct sk_buff *
nes_skb_alloc(struct nes_skb_pages *pages, struct nes_skb_room room, u32 len)
{
	u32 size = SKB_DATA_ALIGN(room.total + len) +
		   SKB_DATA_ALIGN(sizeof(struct skb_shared_info));
	struct sk_buff *skb;

	if (unlikely(size > PAGE_SIZE)) {
		skb = alloc_skb(room.total + len, GFP_ATOMIC | __GFP_NOWARN);
		if (!skb)
			return NULL;
	} else {
		if (unlikely(size > pages->left) && !nes_skb_pages_turn(pages))
			return NULL;
		skb = napi_build_skb(pages->next, size);
		if (unlikely(!skb))
			return NULL;
		page_ref_inc(pages->open);
		pages->next += size;
		pages->left -= size;
	}
	skb_reserve(skb, room.head);
	__skb_put(skb, len);
	return skb;
}

/* Once the frame is in it, say what the stack would have found out. */
static __always_inline void nes_skb_label(struct sk_buff *skb,
					  struct net_device *netdev)
{
	__be16 type = ((struct ethhdr *)skb->data)->h_proto;

	skb->dev = netdev;
	skb->protocol = eth_proto_is_802_3(type) ? type : htons(ETH_P_802_2);
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
}

#endif
