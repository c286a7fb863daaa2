/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_SKSQ_H
#define NES_SKSQ_H

#include <linux/miscdevice.h>

#include "qp.h"

extern struct miscdevice nes_sksq_device;

int nes_sksq_bind(struct file *file, struct nes_qp *qp);
int nes_sqpoll(struct nes_qp *qp, unsigned long idle_ms);
void nes_sqpoll_wake(struct nes_qp *qp);

/* What either doorbell does */
static inline int nes_doorbell(struct nes_qp *qp)
{
	if (unlikely(test_bit(NES_QP_POLLED, &qp->bits)))
		nes_sqpoll_wake(qp);
	return nes_sq_ring(qp);
}

#endif
