/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Rings shared with user space. nes-abi.h has the protocol and its barriers. */
#ifndef NES_QUEUE_RING_H
#define NES_QUEUE_RING_H

#include <linux/kref.h>
#include <rdma/ib_verbs.h>
#include <rdma/nes-abi.h>

struct nes_ring_memory;

/* So many unused entries follow a ring's last, so that a prefetch need not wrap. */
#define NES_RING_LOOKAHEAD 2

/* Private to the kernel, and guarded by the lock of the queue that has it */
struct nes_ring {
	struct nes_ring_header *header;
	/* The index that the kernel advances; the header only has a copy. */
	u32 index;
	/* A CQ or a receive queue loads user space's index again when "index" gets here. */
	u32 peer;
	u32 depth;
	/* The depth, less 1 */
	u32 mask;
	u32 stride;
	u32 flags;
	/* The linear-map address of each page, for spans over inline data */
	void **pages;
	struct nes_ring_memory *memory;
	struct rdma_user_mmap_entry *entry;
};

void *nes_shared_alloc(size_t size);
size_t nes_ring_size(u32 depth, u32 stride);
int nes_ring_init(struct nes_ring *ring, u32 depth, u32 stride);
void nes_ring_release(struct nes_ring *ring);
int nes_ring_map(const struct nes_ring *ring, struct vm_area_struct *vma);

void nes_ring_describe(const struct nes_ring *ring, struct nes_ring_info *info);
int nes_ring_offer(struct nes_ring *ring, struct ib_ucontext *context,
		   struct nes_ring_info *info);
void nes_ring_withdraw(struct nes_ring *ring);
int nes_mmap(struct ib_ucontext *context, struct vm_area_struct *vma);
void nes_mmap_free(struct rdma_user_mmap_entry *entry);

/* The ring must have a depth above zero. */
static inline void *nes_ring_entry(const struct nes_ring *ring, u32 index)
{
	return (void *)(ring->header + 1) + (index & ring->mask) * ring->stride;
}

static inline void nes_ring_change_flags(struct nes_ring *ring, u32 lower,
					 u32 raise)
{
	ring->flags = (ring->flags & ~lower) | raise;
	/* Whoever sees a flag sees the indices as they were when it changed. */
	smp_store_release(&ring->header->flags, ring->flags);
}

/* Tell user space that its doorbell has reached the kernel. */
static inline void nes_ring_count_doorbell(struct nes_ring *ring)
{
	WRITE_ONCE(ring->header->doorbells,
		   READ_ONCE(ring->header->doorbells) + 1);
}

/* Entries that await the kernel; above the depth if the ring is corrupt. */
static inline u32 nes_ring_posted(const struct nes_ring *ring)
{
	/* Acquire (C); pairs with user space's release of the producer index. */
	return smp_load_acquire(&ring->header->producer) -
	       READ_ONCE(ring->index);
}

/* The same, but 0 for a corrupt ring */
static inline u32 nes_ring_pending(const struct nes_ring *ring)
{
	u32 posted = nes_ring_posted(ring);

	return posted > ring->depth ? 0 : posted;
}

static inline void nes_ring_consume(struct nes_ring *ring, u32 count)
{
	u32 index = ring->index + count;

	WRITE_ONCE(ring->index, index);
	/* Release (D); pairs with user space's acquire before it reuses a slot. */
	smp_store_release(&ring->header->consumer, index);
}

/* Entries that await user space; above the depth if the ring is corrupt. */
static inline u32 nes_ring_unread(const struct nes_ring *ring)
{
	/* Acquire (A); pairs with user space's release of the consumer index. */
	return ring->index - smp_load_acquire(&ring->header->consumer);
}

static inline void nes_ring_produce(struct nes_ring *ring, u32 index)
{
	ring->index = index;
	/* Release (B); pairs with user space's acquire when it polls. */
	smp_store_release(&ring->header->producer, index);
}

#endif
