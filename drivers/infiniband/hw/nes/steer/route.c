// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Filling the route caches, and their memory. route.h has the design. */
#include <linux/cpuhotplug.h>
#include <linux/sizes.h>

#include "steer/route.h"

/* An arena grows fourfold whenever it fills twice within a second. */
#define NES_ARENA_MIN SZ_256K
#define NES_ARENA_MAX SZ_4M
/* One slot for this many bytes keeps the slots under half full. */
#define NES_ARENA_PER_SLOT 64

#define nes_route_size(count) \
	(sizeof(struct nes_route) + (count) * sizeof(struct nes_target))

#define NES_ROUTE_ROOM nes_route_size(NES_MAX_TARGETS + 1)

static_assert(2 * NES_ROUTE_ROOM < NES_ARENA_MIN);

DEFINE_PER_CPU(struct nes_route_cache, nes_route_cache) = {
	.lock = INIT_LOCAL_LOCK(lock),
};

static enum cpuhp_state nes_route_cpuhp;

static size_t nes_slots_size(u32 arena_size)
{
	return arena_size / NES_ARENA_PER_SLOT * sizeof(u32);
}

/* The slots follow the arena. */
static void *nes_arena_alloc(u32 size, int cpu)
{
	struct nes_route *none = kvzalloc_node(size + nes_slots_size(size),
					       GFP_KERNEL | __GFP_NOWARN,
					       cpu_to_node(cpu));

	/* No frame is of this kind. */
	if (none)
		none->key.kind = NES_FAMILIES;
	return none;
}

/* Returns the old arena. */
static void *nes_cache_adopt(struct nes_route_cache *cache, void *arena,
			     u32 size)
{
	swap(cache->arena, arena);
	cache->slots = cache->arena + size;
	cache->shift = 64 - ilog2(size / NES_ARENA_PER_SLOT);
	cache->next = cache->arena + nes_route_size(0);
	WRITE_ONCE(cache->size, size);
	return arena;
}

static void nes_cache_grow(struct work_struct *work)
{
	struct nes_route_cache *cache = container_of(work, typeof(*cache),
						     grow_work);
	u32 size = min_t(u32, READ_ONCE(cache->size) * 4, NES_ARENA_MAX);
	void *arena = nes_arena_alloc(size, raw_smp_processor_id());

	if (!arena)
		return;
	local_bh_disable();
	local_lock_nested_bh(&nes_route_cache.lock);
	/* It runs elsewhere if its CPU has gone. */
	if (cache == this_cpu_ptr(&nes_route_cache))
		arena = nes_cache_adopt(cache, arena, size);
	local_unlock_nested_bh(&nes_route_cache.lock);
	local_bh_enable();
	kvfree(arena);
}

static noinline void nes_cache_empty(struct nes_route_cache *cache)
{
	if (cache->size < NES_ARENA_MAX && jiffies - cache->emptied < HZ)
		schedule_work_on(smp_processor_id(), &cache->grow_work);
	cache->emptied = jiffies;
	memset(cache->slots, 0, nes_slots_size(cache->size));
	cache->next = cache->arena + nes_route_size(0);
}

/*
 * Did the key's words cover the headers? They do not with a second tag, IP options or
 * extension headers, nor for IP that is not a whole TCP or UDP packet.
 */
static bool nes_route_is_keyed(const struct nes_route *route)
{
	const struct nes_layout *layout = &route->layout;
	enum nes_family family = route->key.kind % 4;

	if (family == NES_FAMILIES || layout->network > VLAN_ETH_HLEN)
		return false;
	return layout->bare_udp || family == NES_FAMILY_OTHER ||
	       (layout->layers & NES_LAYER_TCP &&
		layout->transport - layout->network ==
			(family == NES_FAMILY_IPV4 ? sizeof(struct iphdr) :
						     sizeof(struct ipv6hdr)));
}

/* Is @old from an earlier generation of @route's table? Other tables' lie far off. */
static bool nes_route_outdates(const struct nes_route *route,
			       const struct nes_route *old)
{
	return route->key.generation - old->key.generation - 1 < U32_MAX;
}

/*
 * Walk the rules for the cache's next route, which has its key. Keep the result if it
 * holds for every frame with that key.
 */
const struct nes_route *nes_route_miss(struct nes_table *table,
				       struct nes_frame *frame, u64 hash)
{
	struct nes_route_cache *cache = this_cpu_ptr(&nes_route_cache);
	struct nes_route *route = cache->next;
	u32 *slot, *other;
	u64 generation;

	__this_cpu_inc(table->cpus->route_misses);
	nes_walk(table, frame, route, cache->space);
	/* Whoever met a changed rule reads a changed generation. */
	smp_rmb();
	generation = nes_table_generation(table);
	/* If the last miss saw it too, it has lasted since before the key was made. */
	if (unlikely(generation != __this_cpu_read(table->cpus->generation))) {
		__this_cpu_write(table->cpus->generation, generation);
		/* Pairs with the barrier in nes_table_end_change(). */
		smp_rmb();
		return route;
	}
	if (generation % 2 || !nes_route_is_keyed(route))
		return route;

	/* The older route goes. If it is still in use, it moves to its other slot. */
	slot = nes_route_slot(hash);
	other = nes_route_slot(hash * table->route_seed);
	if (*other < *slot && !nes_route_outdates(route, nes_route_at(slot)))
		slot = other;
	*slot = (void *)route - cache->arena;
	cache->next = (void *)route->end;
	/* The route stays whole until the next miss. */
	if (unlikely((void *)cache->slots - (void *)cache->next <
		     NES_ROUTE_ROOM))
		nes_cache_empty(cache);
	return route;
}

static int nes_cache_prepare(unsigned int cpu)
{
	struct nes_route_cache *cache = per_cpu_ptr(&nes_route_cache, cpu);
	void *arena = nes_arena_alloc(NES_ARENA_MIN, cpu);

	cache->space = kmalloc_node(sizeof(*cache->space), GFP_KERNEL,
				    cpu_to_node(cpu));
	if (!arena || !cache->space) {
		kfree(cache->space);
		kvfree(arena);
		return -ENOMEM;
	}
	nes_cache_adopt(cache, arena, NES_ARENA_MIN);
	cache->emptied = jiffies - HZ;
	INIT_WORK(&cache->grow_work, nes_cache_grow);
	return 0;
}

static int nes_cache_dead(unsigned int cpu)
{
	struct nes_route_cache *cache = per_cpu_ptr(&nes_route_cache, cpu);

	cancel_work_sync(&cache->grow_work);
	kfree(cache->space);
	kvfree(cache->arena);
	cache->arena = NULL;
	return 0;
}

/* A CPU can take frames before it counts as online, so this is a "prepare" state. */
int nes_routes_module_init(void)
{
	int state = cpuhp_setup_state(CPUHP_BP_PREPARE_DYN, "rdma/nes:prepare",
				      nes_cache_prepare, nes_cache_dead);

	nes_route_cpuhp = state;
	return min(state, 0);
}

void nes_routes_module_exit(void)
{
	cpuhp_remove_state(nes_route_cpuhp);
}
