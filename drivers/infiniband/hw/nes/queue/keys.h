/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory keys, and the check that every SGE passes */
#ifndef NES_QUEUE_KEYS_H
#define NES_QUEUE_KEYS_H

#include <linux/mutex.h>
#include <linux/overflow.h>
#include <linux/prefetch.h>
#include <linux/xarray.h>
#include <rdma/nes-abi.h>

#include "frame/span.h"

struct nes_extent {
	u64 iova;
	u64 length;
	/* The linear-map address of each pinned page, and iova's offset in the first */
	void **pages;
	unsigned long offset;
	u32 key;
};

/* Its memory must last for a grace period after nes_region_revoke(). */
struct nes_region {
	struct nes_extent extent;
	struct nes_domain *domain;
	bool writable;
};

/* A protection domain */
struct nes_domain {
	/* All the device's regions, by key; read under RCU */
	struct xarray *regions;
	/* Serialises revocations, and keeps their work queues alive */
	struct mutex revoke_lock;
	/* Guards users. The innermost of our locks. */
	spinlock_t lock;
	/* The nes_keys that have loaded a key since the last revocation */
	struct list_head users;
};

/*
 * What one work queue may reach. Use it, and the spans that it gives, only under
 * that queue's lock: revocation takes the lock to wait for copies.
 */
struct nes_keys {
	/* The regions loaded last, for headers and for data; of length zero if none */
	struct nes_extent recent[2];
	struct nes_domain *domain;
	bool write;
	bool listed;
	struct list_head node;
	spinlock_t *queue_lock;
	/* Optional. Wait for any use of the spans that outlasts the lock. */
	void (*drain)(struct nes_keys *keys);
};

/*
 * Does a non-empty range end at or below @max? ib_umem_get() takes an unsigned long
 * and a size_t, and on a 32-bit kernel would pin less than the extent covers.
 */
static inline bool nes_range_fits(u64 start, u64 length, u64 max)
{
	return start <= max && length <= max - start;
}

void nes_domain_init(struct nes_domain *domain, struct xarray *regions);
void nes_region_revoke(struct nes_region *region);
bool nes_keys_load(struct nes_keys *keys, u32 key);
void nes_keys_release(struct nes_keys *keys);

/*
 * Check a copy of an SGE that is not empty. It then starts at *@at from the first of
 * *@pages.
 */
static __always_inline bool nes_keys_locate(struct nes_keys *keys, u32 key,
					    u64 address, u32 length,
					    void *const **pages, size_t *at)
{
	const struct nes_extent *extent = keys->recent;
	u64 offset, end;

	if (unlikely(key != extent->key)) {
		if (key == extent[1].key)
			extent++;
		else if (!nes_keys_load(keys, key))
			return false;
	}

	/* An address below the region wraps to a huge offset. */
	offset = address - extent->iova;
	if (unlikely(check_add_overflow(offset, (u64)length, &end) ||
		     end > extent->length))
		return false;
	*pages = extent->pages;
	*at = offset + extent->offset;
	return true;
}

/*
 * Copy one SGE out of a ring and check it. The key of an empty one is not looked
 * at, and its span has no pages.
 */
static __always_inline bool nes_keys_resolve_one(struct nes_keys *keys,
						 const struct nes_sge *sge,
						 struct nes_span *span)
{
	u32 length = READ_ONCE(sge->length);
	void *const *pages;
	size_t at;

	if (unlikely(!length)) {
		*span = (struct nes_span){};
		return true;
	}
	if (unlikely(!nes_keys_locate(keys, READ_ONCE(sge->lkey),
				      READ_ONCE(sge->addr), length, &pages,
				      &at)))
		return false;
	nes_span_init(span, pages, at, length);
	return true;
}

/*
 * Start to fetch the buffer of an SGE that is not checked, if it is in the last region:
 * one line if that holds @len bytes, or else four.
 */
static __always_inline void nes_keys_prefetch(const struct nes_keys *keys,
					      const struct nes_sge *sge,
					      u32 len)
{
	const struct nes_extent *extent = keys->recent;
	u64 offset = READ_ONCE(sge->addr) - extent->iova;
	const void *buffer;

	if (unlikely(offset >= extent->length))
		return;
	offset += extent->offset;
	buffer = extent->pages[offset / PAGE_SIZE] + offset % PAGE_SIZE;
	prefetchw(buffer);
	if (len > L1_CACHE_BYTES) {
		prefetchw(buffer + L1_CACHE_BYTES);
		prefetchw(buffer + 2 * L1_CACHE_BYTES);
		prefetchw(buffer + 3 * L1_CACHE_BYTES);
	}
}

/* As nes_keys_resolve_one(), for @count SGEs. Returns their total length, or -EACCES. */
static __always_inline s64 nes_keys_resolve(struct nes_keys *keys,
					    const struct nes_sge *sge,
					    u32 count, struct nes_span *spans)
{
	s64 total = 0;

	for (; count; count--, sge++, spans++) {
		if (unlikely(!nes_keys_resolve_one(keys, sge, spans)))
			return -EACCES;
		total += spans->len;
	}
	return total;
}

#endif
