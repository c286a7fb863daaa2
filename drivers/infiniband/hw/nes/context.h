/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_CONTEXT_H
#define NES_CONTEXT_H

#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

struct nes_context {
	struct ib_ucontext ibcontext;
	atomic_t pds;
	atomic_t cqs;
	atomic_t mrs;
};

struct nes_pd {
	struct ib_pd ibpd;
	struct nes_context *context;
	/* Guards qps */
	struct mutex lock;
	struct list_head qps;
};

static inline struct nes_pd *to_nes_pd(struct ib_pd *ibpd)
{
	return container_of(ibpd, struct nes_pd, ibpd);
}

static inline struct nes_context *nes_context_of(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct nes_context, ibcontext);
}

int nes_check_udata(struct ib_udata *udata, size_t response_size);
int nes_alloc_ucontext(struct ib_ucontext *ibcontext, struct ib_udata *udata);
void nes_dealloc_ucontext(struct ib_ucontext *ibcontext);
int nes_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int nes_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);

#endif
