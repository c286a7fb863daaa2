// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Ring memory and its mappings. A mapping holds its own references to the pages
 * and has no operations of ours, so it may outlive the device and the module.
 */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "queue/ring.h"

/* Held by its ring, and by the mmap entry while a lookup may still use it */
struct nes_ring_memory {
	struct kref kref;
	struct rdma_user_mmap_entry entry;
	void *base;
	size_t size;
	void *pages[];
};

static u32 nes_ring_round_depth(u32 depth)
{
	return depth ? roundup_pow_of_two(depth) : 0;
}

size_t nes_ring_size(u32 depth, u32 stride)
{
	return PAGE_ALIGN(
		sizeof(struct nes_ring_header) +
		((size_t)nes_ring_round_depth(depth) + NES_RING_LOOKAHEAD) *
			stride);
}

/* Zeroed pages for user space to map. vmalloc_user() would charge no cgroup. */
void *nes_shared_alloc(size_t size)
{
	return __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO |
				       __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
}

int nes_ring_init(struct nes_ring *ring, u32 depth, u32 stride)
{
	size_t size = nes_ring_size(depth, stride), i;
	struct nes_ring_memory *memory;

	memory = kvzalloc(struct_size(memory, pages, size / PAGE_SIZE),
			  GFP_KERNEL_ACCOUNT);
	if (!memory)
		return -ENOMEM;

	memory->size = size;
	memory->base = nes_shared_alloc(size);
	if (!memory->base) {
		kvfree(memory);
		return -ENOMEM;
	}
	kref_init(&memory->kref);
	for (i = 0; i < size / PAGE_SIZE; i++)
		memory->pages[i] = page_address(
			vmalloc_to_page(memory->base + i * PAGE_SIZE));

	*ring = (struct nes_ring){
		.header = memory->base,
		.depth = nes_ring_round_depth(depth),
		.mask = nes_ring_round_depth(depth) - 1,
		.pages = memory->pages,
		.stride = stride,
		.memory = memory,
	};
	return 0;
}

static void nes_ring_memory_free(struct kref *kref)
{
	struct nes_ring_memory *memory;

	memory = container_of(kref, struct nes_ring_memory, kref);
	vfree(memory->base);
	kvfree(memory);
}

/* Also takes a zeroed ring that nes_ring_init() never filled. */
void nes_ring_release(struct nes_ring *ring)
{
	if (ring->memory)
		kref_put(&ring->memory->kref, nes_ring_memory_free);
}

static int nes_ring_memory_map(const struct nes_ring_memory *memory,
			       struct vm_area_struct *vma)
{
	size_t offset;
	int err;

	if (!(vma->vm_flags & VM_SHARED) ||
	    vma->vm_end - vma->vm_start != memory->size)
		return -EINVAL;

	for (offset = 0; offset < memory->size; offset += PAGE_SIZE) {
		err = vm_insert_page(vma, vma->vm_start + offset,
				     vmalloc_to_page(memory->base + offset));
		if (err)
			return err;
	}
	return 0;
}

int nes_ring_map(const struct nes_ring *ring, struct vm_area_struct *vma)
{
	return nes_ring_memory_map(ring->memory, vma);
}

/* It has been offered. */
void nes_ring_describe(const struct nes_ring *ring, struct nes_ring_info *info)
{
	info->mmap_offset = rdma_user_mmap_get_offset(ring->entry);
	info->mmap_size = ring->memory->size;
	info->depth = ring->depth;
	info->stride = ring->stride;
}

/* Let @context map the ring from its uverbs file. */
int nes_ring_offer(struct nes_ring *ring, struct ib_ucontext *context,
		   struct nes_ring_info *info)
{
	struct nes_ring_memory *memory = ring->memory;
	int err;

	kref_get(&memory->kref);
	err = rdma_user_mmap_entry_insert(context, &memory->entry, PAGE_SIZE);
	if (err) {
		kref_put(&memory->kref, nes_ring_memory_free);
		return err;
	}
	ring->entry = &memory->entry;
	nes_ring_describe(ring, info);
	return 0;
}

void nes_ring_withdraw(struct nes_ring *ring)
{
	rdma_user_mmap_entry_remove(ring->entry);
	ring->entry = NULL;
}

int nes_mmap(struct ib_ucontext *context, struct vm_area_struct *vma)
{
	struct rdma_user_mmap_entry *entry;
	struct nes_ring_memory *memory;
	int err;

	/* An entry spans one page of offsets, whatever the ring's size. */
	entry = rdma_user_mmap_entry_get_pgoff(context, vma->vm_pgoff);
	if (!entry)
		return -EINVAL;
	memory = container_of(entry, struct nes_ring_memory, entry);
	err = nes_ring_memory_map(memory, vma);
	rdma_user_mmap_entry_put(entry);
	return err;
}

void nes_mmap_free(struct rdma_user_mmap_entry *entry)
{
	struct nes_ring_memory *memory;

	memory = container_of(entry, struct nes_ring_memory, entry);
	kref_put(&memory->kref, nes_ring_memory_free);
}
