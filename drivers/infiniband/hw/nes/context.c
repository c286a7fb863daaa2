// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* User contexts and protection domains */
#include "caps.h"
#include "context.h"

/*
 * Kernel clients attach because rdma_cm must, but there are no verbs for them.
 * No command has driver data yet; refusing any keeps room for it.
 */
int nes_check_udata(struct ib_udata *udata, size_t response_size)
{
	if (!udata)
		return -EOPNOTSUPP;
	if (udata->inlen && !ib_is_udata_cleared(udata, 0, udata->inlen))
		return -EOPNOTSUPP;
	return udata->outlen < response_size ? -EINVAL : 0;
}

int nes_alloc_ucontext(struct ib_ucontext *ibcontext, struct ib_udata *udata)
{
	return nes_check_udata(udata, 0);
}

void nes_dealloc_ucontext(struct ib_ucontext *ibcontext)
{
}

int nes_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct nes_pd *pd = to_nes_pd(ibpd);
	int err;

	err = nes_check_udata(udata, 0);
	if (err)
		return err;

	pd->context = nes_context_of(udata);
	if (!atomic_add_unless(&pd->context->pds, 1, NES_MAX_PD))
		return -ENOMEM;
	mutex_init(&pd->lock);
	INIT_LIST_HEAD(&pd->qps);
	return 0;
}

int nes_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct nes_pd *pd = to_nes_pd(ibpd);

	mutex_destroy(&pd->lock);
	atomic_dec(&pd->context->pds);
	return 0;
}
