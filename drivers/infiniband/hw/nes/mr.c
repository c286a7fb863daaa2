// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A region is pinned and mapped flat into the kernel, so that a copy is one
 * memcpy. Keys are not reused until all 2^32 have been handed out.
 */
#include <linux/vmalloc.h>
#include <rdma/ib_umem.h>

#include "context.h"
#include "device.h"
#include "mr.h"
#include "qp.h"

/*
 * Remote rights are granted and never used: a raw QP has no remote operations,
 * but programs ask for them out of habit.
 */
#define NES_MR_ACCESS                                                          \
	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE |                      \
	 IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_ATOMIC | IB_ACCESS_MW_BIND | \
	 IB_ACCESS_HUGETLB | IB_ACCESS_OPTIONAL)

bool nes_keys_load(struct nes_keys *keys, u32 key)
{
	const struct nes_mr *mr;
	bool usable;

	/* Another PD's region is not held by our queue's lock, only by RCU. */
	rcu_read_lock();
	mr = xa_load(keys->mrs, key);
	usable = mr && mr->pd == keys->pd && (mr->writable || !keys->write);
	if (usable)
		keys->recent = mr->region;
	rcu_read_unlock();
	return usable;
}

static void *nes_mr_map(struct ib_umem *umem, bool writable)
{
	size_t count = ib_umem_num_pages(umem), i = 0;
	struct sg_page_iter iter;
	struct page **pages;
	void *base;

	pages = kvmalloc_array(count, sizeof(*pages),
			       GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!pages)
		return NULL;
	for_each_sgtable_page(&umem->sgt_append.sgt, &iter, 0)
		pages[i++] = sg_page_iter_page(&iter);

	base = vmap(pages, count, VM_MAP,
		    writable ? PAGE_KERNEL : PAGE_KERNEL_RO);
	kvfree(pages);
	return base ? base + ib_umem_offset(umem) : NULL;
}

static void nes_mr_unmap(struct nes_mr *mr)
{
	vunmap(mr->region.base - ib_umem_offset(mr->umem));
}

static int nes_mr_publish(struct nes_dev *dev, struct nes_mr *mr)
{
	int err;

	/* The key is stored before the entry becomes visible. */
	err = xa_alloc_cyclic(&dev->mrs, &mr->region.key, mr, xa_limit_32b,
			      &dev->next_key, GFP_KERNEL_ACCOUNT);
	if (err < 0)
		return err;
	mr->ibmr.lkey = mr->region.key;
	mr->ibmr.rkey = mr->region.key;
	return 0;
}

struct ib_mr *nes_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length,
			      u64 iova, int access, struct ib_udata *udata)
{
	struct nes_pd *pd = to_nes_pd(ibpd);
	struct nes_mr *mr;
	int err;

	err = nes_check_udata(udata, 0);
	if (err)
		return ERR_PTR(err);
	if (access & ~NES_MR_ACCESS)
		return ERR_PTR(-EOPNOTSUPP);
	if (!length || length > NES_MAX_MR_SIZE || length - 1 > U64_MAX - iova)
		return ERR_PTR(-EINVAL);
	if (!atomic_add_unless(&pd->context->mrs, 1, NES_MAX_MR))
		return ERR_PTR(-ENOMEM);

	mr = kzalloc(sizeof(*mr), GFP_KERNEL_ACCOUNT);
	if (!mr) {
		err = -ENOMEM;
		goto err_uncount;
	}
	mr->umem = ib_umem_get(ibpd->device, start, length, access);
	if (IS_ERR(mr->umem)) {
		err = PTR_ERR(mr->umem);
		goto err_free;
	}

	mr->pd = pd;
	mr->writable = access & IB_ACCESS_LOCAL_WRITE;
	mr->region.iova = iova;
	mr->region.length = length;
	mr->region.base = nes_mr_map(mr->umem, mr->writable);
	if (!mr->region.base) {
		err = -ENOMEM;
		goto err_unpin;
	}
	err = nes_mr_publish(to_nes_dev(ibpd->device), mr);
	if (err)
		goto err_unmap;
	return &mr->ibmr;

err_unmap:
	nes_mr_unmap(mr);
err_unpin:
	ib_umem_release(mr->umem);
err_free:
	kfree(mr);
err_uncount:
	atomic_dec(&pd->context->mrs);
	return ERR_PTR(err);
}

int nes_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct nes_mr *mr = container_of(ibmr, struct nes_mr, ibmr);
	struct nes_pd *pd = mr->pd;
	struct nes_qp *qp;

	/*
	 * After the erase no queue can load the key. Those that already have it
	 * belong to this PD, and use it only under their locks.
	 */
	xa_erase(&to_nes_dev(ibmr->device)->mrs, mr->region.key);
	mutex_lock(&pd->lock);
	list_for_each_entry(qp, &pd->qps, pd_node) {
		nes_sq_forget_keys(qp);
		nes_rq_forget_keys(qp);
	}
	mutex_unlock(&pd->lock);

	nes_mr_unmap(mr);
	ib_umem_release(mr->umem);
	atomic_dec(&pd->context->mrs);
	kfree_rcu(mr, rcu);
	return 0;
}
