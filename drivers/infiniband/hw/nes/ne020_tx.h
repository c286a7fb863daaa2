/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_NE020_TX_H
#define NES_NE020_TX_H

#include <linux/net/ne020.h>

#include "port.h"

/* ne020_tx.c */
void nes_ne020_attach_qp(struct nes_qp *qp);
void nes_ne020_detach_qp(struct nes_qp *qp);
int nes_ne020_queue_of(const struct nes_qp *qp);

/* ne020_frame.c */
int nes_ne020_post(struct nes_qp *qp, int queue, const struct nes_send *send,
		   bool *direct);

#endif
