// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Protection domains and memory regions */
#include "nes.h"

struct ibv_pd *nes_alloc_pd(struct ibv_context *context)
{
	struct ibv_pd *pd = calloc(1, sizeof(*pd));
	struct ib_uverbs_alloc_pd_resp resp;
	struct ib_uverbs_alloc_pd req = {};
	int err;

	if (!pd)
		return NULL;
	err = COMMAND(context, IB_USER_VERBS_CMD_ALLOC_PD, &req, sizeof(req),
		      &resp, sizeof(resp));
	if (err)
		return fail_with(err, pd);
	pd->handle = resp.pd_handle;
	return pd;
}

int nes_dealloc_pd(struct ibv_pd *pd)
{
	int err = nes_destroy(pd->context, IB_USER_VERBS_CMD_DEALLOC_PD,
			      pd->handle);

	if (!err)
		free(pd);
	return err;
}

struct ibv_mr *nes_reg_mr(struct ibv_pd *pd, void *addr, size_t length,
			  uint64_t iova, int access)
{
	struct verbs_mr *mr = calloc(1, sizeof(*mr));
	struct ib_uverbs_reg_mr req = {
		.start = (uintptr_t)addr,
		.length = length,
		.hca_va = iova,
		.pd_handle = pd->handle,
		.access_flags = access,
	};
	struct ib_uverbs_reg_mr_resp resp;
	int err;

	if (!mr)
		return NULL;
	err = COMMAND(pd->context, IB_USER_VERBS_CMD_REG_MR, &req, sizeof(req),
		      &resp, sizeof(resp));
	if (err)
		return fail_with(err, mr);
	mr->mr.handle = resp.mr_handle;
	mr->mr.lkey = resp.lkey;
	mr->mr.rkey = resp.rkey;
	mr->access = access;
	return &mr->mr;
}

int nes_dereg_mr(struct verbs_mr *mr)
{
	int err = nes_destroy(mr->mr.context, IB_USER_VERBS_CMD_DEREG_MR,
			      mr->mr.handle);

	if (!err)
		free(mr);
	return err;
}
