/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory regions, and the check that every SGE passes */
#ifndef NES_MR_H
#define NES_MR_H

#include <linux/uio.h>
#include <rdma/ib_verbs.h>
#include <rdma/nes-abi.h>

struct nes_region {
	u64 iova;
	u64 length;
	/* The kernel's address for the byte at iova */
	void *base;
	u32 key;
};

struct nes_mr {
	struct ib_mr ibmr;
	struct nes_region region;
	/* ibmr.pd is set too late for lookups */
	struct nes_pd *pd;
	bool writable;
	struct ib_umem *umem;
	struct rcu_head rcu;
};

/*
 * What one work queue may reach. Use it, and the addresses that it gives, only
 * under that queue's lock: deregistration takes the lock to wait for copies.
 */
struct nes_keys {
	/* The region used last; of length zero if there is none */
	struct nes_region recent;
	struct xarray *mrs;
	const struct nes_pd *pd;
	bool write;
};

bool nes_keys_load(struct nes_keys *keys, u32 key);

static inline void nes_keys_forget(struct nes_keys *keys)
{
	keys->recent = (struct nes_region){};
}

/*
 * Copy @count SGEs out of a ring and check them. Fills @segs and returns their
 * total length, or -EACCES. The key of an empty SGE is not looked at.
 */
static __always_inline s64 nes_keys_resolve(struct nes_keys *keys,
					    const struct nes_sge *sge,
					    u32 count, struct kvec *segs)
{
	const struct nes_region *region = &keys->recent;
	s64 total = 0;

	for (; count; count--, sge++, segs++) {
		u32 length = READ_ONCE(sge->length);
		u32 key = READ_ONCE(sge->lkey);
		u64 offset = READ_ONCE(sge->addr);

		segs->iov_len = length;
		if (unlikely(!length))
			continue;
		if (unlikely(key != region->key) && !nes_keys_load(keys, key))
			return -EACCES;

		/* An address below the region wraps to a huge offset. */
		offset -= region->iova;
		if (unlikely(offset > region->length ||
			     length > region->length - offset))
			return -EACCES;
		segs->iov_base = region->base + offset;
		total += length;
	}
	return total;
}

struct ib_mr *nes_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length,
			      u64 iova, int access, struct ib_udata *udata);
int nes_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);

#endif
