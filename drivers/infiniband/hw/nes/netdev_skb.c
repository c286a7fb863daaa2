// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/sock.h>

#include "netdev_skb.h"

/* Open the first page that is idle, so that few are used and they stay warm. */
bool nes_skb_pages_turn(struct nes_skb_pages *pages)
{
	struct page_frag *frag = pages->all;

	/* If all are busy, the last is left to its skbs and replaced. */
	while (frag < &pages->all[NES_SKB_PAGES - 1] && frag->page &&
	       page_ref_count(frag->page) > 1)
		frag++;

	pages->left = 0;
	frag->offset = frag->size;
	if (!skb_page_frag_refill(PAGE_SIZE, frag,
				  GFP_ATOMIC | __GFP_NOWARN | __GFP_NOMEMALLOC))
		return false;
	/* Write only after the last skb's put_page(). */
	smp_mb();

	pages->open = frag->page;
	pages->next = page_address(frag->page);
	pages->left = frag->size;
	return true;
}

void nes_skb_pages_release(struct nes_skb_pages *pages)
{
	int i;

	for (i = 0; i < NES_SKB_PAGES; i++)
		if (pages->all[i].page)
			put_page(pages->all[i].page);
}
