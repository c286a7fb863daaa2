// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "gid.h"

/*
 * The three forms, where "p" is 00 00 or ff xx:
 *
 *	MAC	00 00 00 00 00 00 00 00 00 00 m0 m1 m2 m3 m4 m5
 *	IPv4	p     00 00 00 00 00 00 00 00 ff ff aa bb cc dd
 *	IPv6	ff xx and anything else
 */
int nes_gid_decode(const u8 gid[16], struct nes_group *group)
{
	bool bare = !memchr_inv(gid, 0, 10);
	bool mapped = !memchr_inv(gid + 2, 0, 8) &&
		      !memchr_inv(gid + 10, 0xff, 2);

	memset(group, 0, sizeof(*group));

	if (mapped && (bare || gid[0] == 0xff)) {
		if (gid[12] >> 4 != 0xe)
			return -EINVAL;
		group->kind = NES_GROUP_IPV4;
		memcpy(group->ip.s6_addr + 12, gid + 12, 4);
		memcpy(group->mac, "\x01\x00\x5e", 3);
		memcpy(group->mac + 3, gid + 13, 3);
		group->mac[3] &= 0x7f;
	} else if (gid[0] == 0xff) {
		group->kind = NES_GROUP_IPV6;
		memcpy(group->ip.s6_addr, gid, 16);
		memset(group->mac, 0x33, 2);
		memcpy(group->mac + 2, gid + 12, 4);
	} else if (bare && gid[10] & 1) {
		group->kind = NES_GROUP_MAC;
		memcpy(group->mac, gid + 10, ETH_ALEN);
	} else {
		return -EINVAL;
	}
	return 0;
}

void nes_group_format(const struct nes_group *group,
		      char text[NES_GROUP_TEXT_SIZE])
{
	const u8 *ip = group->ip.s6_addr;

	if (group->kind == NES_GROUP_IPV4)
		snprintf(text, NES_GROUP_TEXT_SIZE, "%pI4", ip + 12);
	else if (group->kind == NES_GROUP_IPV6)
		snprintf(text, NES_GROUP_TEXT_SIZE, "%pI6c", ip);
	else
		snprintf(text, NES_GROUP_TEXT_SIZE, "%pM", group->mac);
}
