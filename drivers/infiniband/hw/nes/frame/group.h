/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Multicast groups, and the GIDs that name them */
#ifndef NES_FRAME_GROUP_H
#define NES_FRAME_GROUP_H

#include <linux/if_ether.h>
#include <linux/in6.h>
#include <linux/types.h>

#include "frame/classify.h"

enum nes_group_kind {
	NES_GROUP_NONE,
	NES_GROUP_MAC,
	NES_GROUP_IPV4,
	NES_GROUP_IPV6,
};

/* It has no padding and no unset byte, so memcmp() compares two. */
struct nes_group {
	/* An IPv4 group is the last four bytes, after zeros, as in a key. */
	struct in6_addr ip;
	u8 mac[ETH_ALEN];
	u16 kind;
	/* In the form of "ip"; zero for any source */
	struct in6_addr source;
};

#define NES_GROUP_TEXT_SIZE 96

static inline bool nes_group_has_source(const struct nes_group *group)
{
	const __be32 *words = group->source.s6_addr32;

	return words[0] | words[1] | words[2] | words[3];
}

/*
 * Does the group want a frame that has its MAC? An IP group shares that with
 * other groups, with IGMP or MLD, and with its namesakes on VLANs.
 */
static __always_inline bool nes_group_matches(const struct nes_group *group,
					      const struct nes_headers *headers)
{
	const union nes_key *key = &headers->key;

	if (group->kind == NES_GROUP_MAC)
		return true;
	if (headers->layout.on_vlan ||
	    (nes_group_has_source(group) &&
	     memcmp(&group->source, &key->src_ip, sizeof(group->source))))
		return false;
	return !(key->layers & (NES_LAYER_IPV4 | NES_LAYER_IPV6)) ||
	       (!headers->layout.control &&
		!memcmp(&group->ip, &key->dst_ip, sizeof(group->ip)));
}

int nes_gid_decode(const u8 gid[16], struct nes_group *group);
int nes_source_decode(const struct in6_addr *source, struct nes_group *group);
void nes_group_format(const struct nes_group *group,
		      char text[NES_GROUP_TEXT_SIZE]);

#endif
