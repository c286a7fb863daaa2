/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_CHECKSUM_H
#define NES_CHECKSUM_H

#include "frame.h"

void nes_checksum_fill(u8 *frame, u32 len);
bool nes_checksum_verify(const struct nes_frame *frame);

/* For IBV_WC_IP_CSUM_OK. The answer is worked out once, for all receivers. */
static inline bool nes_checksum_ok(struct nes_frame *frame)
{
	if (!frame->checksums)
		frame->checksums = nes_checksum_verify(frame) ? 1 : -1;
	return frame->checksums > 0;
}

#endif
