// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The letters in brackets name the barriers that nes-feed.h pairs. */
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/prefetch.h>
#include <linux/vmalloc.h>

#include "caps.h"
#include "queue/feed.h"
#include "queue/ring.h"

#define NES_FEED_MAX_FRAME                                         \
	(NES_FEED_SEGMENT_SIZE - sizeof(struct nes_feed_segment) - \
	 sizeof(struct nes_feed_record))

static u64 nes_feed_frames(const struct nes_feed *feed)
{
	return u64_stats_read(&feed->counters.value[NES_RX_FRAMES]);
}

/* The segment that is @steps slots after the open one */
static struct nes_segment *nes_feed_ahead(const struct nes_feed *feed,
					  u32 steps)
{
	return &feed->segments[feed->places[(feed->slot + steps) %
					    feed->slots]];
}

/* Segment 0, which is in no slot, stands for any that does not exist. */
static struct nes_segment *nes_reader_held(const struct nes_reader *reader)
{
	u32 hold = READ_ONCE(reader->control->hold);
	u32 count = READ_ONCE(reader->feed->count);

	hold = hold <= count ? hold : 0;
	return &reader->feed->segments[array_index_nospec(hold, count + 1)];
}

/*
 * Is the reader to wake up now? If not, and it has frames, its period runs. Either
 * way it is armed.
 */
static bool nes_reader_check(struct nes_reader *reader)
{
	const struct nes_feed_control *control = reader->control;
	u32 wanted = READ_ONCE(control->wake_frames) ?: U32_MAX;
	u32 period_us = READ_ONCE(control->wake_us);
	u64 frames = nes_feed_frames(reader->feed);
	u64 next = READ_ONCE(control->next);

	reader->wake_at = frames + 1;
	/* A reader that claims to be ahead wakes, or each frame would check it. */
	if (next >= frames)
		return next > frames;
	if (!period_us || frames - next >= wanted ||
	    next < max(reader->due, reader->feed->overdue))
		return true;

	reader->wake_at = next + wanted;
	if (!hrtimer_is_queued(&reader->timer))
		hrtimer_start(&reader->timer, (u64)period_us * NSEC_PER_USEC,
			      HRTIMER_MODE_REL_SOFT);
	return false;
}

/* It then costs nothing until it polls its file again. */
static void nes_reader_wake(struct nes_reader *reader)
{
	reader->wake_at = 0;
	hrtimer_try_to_cancel(&reader->timer);
	wake_up_interruptible_poll(&reader->wait, EPOLLIN | EPOLLRDNORM);
}

static enum hrtimer_restart nes_reader_period_over(struct hrtimer *timer)
{
	struct nes_reader *reader = container_of(timer, struct nes_reader,
						 timer);

	spin_lock(&reader->feed->lock);
	reader->due = nes_feed_frames(reader->feed);
	nes_reader_wake(reader);
	spin_unlock(&reader->feed->lock);
	return HRTIMER_NORESTART;
}

static noinline void nes_feed_wake(struct nes_feed *feed)
{
	u64 frames = nes_feed_frames(feed);
	struct nes_reader *reader;

	feed->wake_at = U64_MAX;
	list_for_each_entry(reader, &feed->readers, node) {
		if (!reader->wake_at)
			continue;
		if (reader->wake_at <= frames && nes_reader_check(reader))
			nes_reader_wake(reader);
		else
			feed->wake_at = min(feed->wake_at, reader->wake_at);
	}
}

__poll_t nes_reader_poll(struct nes_reader *reader)
{
	struct nes_feed *feed = reader->feed;
	__poll_t events = EPOLLIN | EPOLLRDNORM;

	spin_lock_bh(&feed->lock);
	if (reader->dead) {
		events |= EPOLLHUP;
	} else {
		events = nes_reader_check(reader) ? events : 0;
		feed->wake_at = min(feed->wake_at, reader->wake_at);
	}
	spin_unlock_bh(&feed->lock);
	return events;
}

/* Begin to fill the segment that is in @slot's place. */
static void nes_feed_start(struct nes_feed *feed, u32 slot)
{
	u32 number = feed->places[slot];
	struct nes_segment *segment = &feed->segments[number];

	segment->first = nes_feed_frames(feed);
	segment->end = U64_MAX;
	feed->slot = slot;
	feed->open = segment->base;
	feed->used = sizeof(*feed->open);
	feed->open->first = segment->first;
	feed->open->end = feed->used;
	/* (B) */
	smp_store_release(&feed->header->slots[slot], number);
}

/* Leave a segment that no reader holds in @slot's place. */
static void nes_feed_evict(struct nes_feed *feed, u32 slot)
{
	u32 *places = feed->places, spare = feed->slots;
	u64 eviction = ++feed->evictions;
	struct nes_reader *reader;

	WRITE_ONCE(feed->header->oldest, (slot + 1) % feed->slots);
	/* (A) */
	smp_store_release(&feed->header->slots[slot], 0);
	/* (E) */
	smp_mb();
	list_for_each_entry(reader, &feed->readers, node) {
		nes_reader_held(reader)->held = eviction;
		/* Have the next frame test it against the new "overdue". */
		if (reader->wake_at) {
			reader->wake_at = 1;
			feed->wake_at = 1;
		}
	}
	/* (G) */
	smp_mb();
	if (feed->segments[places[slot]].held != eviction)
		return;
	/* There is a spare for each reader, and one reader's hold is not on a spare. */
	while (feed->segments[places[spare]].held == eviction)
		spare++;
	swap(places[slot], places[spare]);
}

static void __nes_feed_drop(struct nes_feed *feed, enum nes_counter why,
			    u32 frames)
{
	if (feed->stopped)
		return;
	nes_count_drops(&feed->counters, why, frames);
	feed->dropped += frames;
	WRITE_ONCE(feed->header->dropped, feed->dropped);
}

void nes_feed_drop(struct nes_feed *feed, enum nes_counter why, u32 frames)
{
	spin_lock(&feed->lock);
	__nes_feed_drop(feed, why, frames);
	spin_unlock(&feed->lock);
}

/* Move to the next slot, for a frame of @len bytes. Returns false if it is dropped. */
static noinline bool nes_feed_advance(struct nes_feed *feed, u32 len)
{
	u32 slot = (feed->slot + 1) % feed->slots, end = feed->used;
	struct nes_feed_segment *full = feed->open;

	if (feed->stopped || len > NES_FEED_MAX_FRAME) {
		__nes_feed_drop(feed, NES_RX_TOO_LONG, 1);
		return false;
	}
	nes_feed_ahead(feed, 0)->end = nes_feed_frames(feed);
	nes_feed_evict(feed, slot);
	nes_feed_start(feed, slot);
	feed->overdue = nes_feed_ahead(feed, feed->slots / 2 + 1)->first;
	/* (H) */
	smp_store_release(&full->end, end | NES_FEED_CLOSED);
	return true;
}

void nes_feed_write(struct nes_feed *feed, const struct nes_frame *frame,
		    u32 channel, bool checksum_ok)
{
	struct nes_feed_record *record;
	u32 len = frame->len;
	u32 size = ALIGN(sizeof(*record) + len, NES_FEED_ALIGN);

	spin_lock(&feed->lock);
	if (unlikely(feed->used + size > NES_FEED_SEGMENT_SIZE) &&
	    !nes_feed_advance(feed, len))
		goto out;

	record = (void *)feed->open + feed->used;
	/* Readers' caches have the last lap's lines, and the next lock would wait for each. */
	prefetchw((void *)record + size + 3 * L1_CACHE_BYTES);
	prefetchw((void *)record + size + 4 * L1_CACHE_BYTES);
	record->length = len;
	record->flags = checksum_ok ? NES_RECORD_CSUM_OK : 0;
	record->channel = channel;
	record->time = 0;
	if (feed->timestamps)
		record->time = frame->meta.time ?: ktime_get_real_ns();
	if (likely(frame->head_len == len)) {
		nes_copy(record + 1, frame->head, len);
	} else if (nes_frame_read(frame, 0, (u8 *)(record + 1), len)) {
		__nes_feed_drop(feed, NES_RX_MALFORMED, 1);
		goto out;
	}

	feed->used += size;
	/* Release; pairs with a reader's acquire before it reads the record. */
	smp_store_release(&feed->open->end, feed->used);
	nes_count_received(&feed->counters, len);
	if (unlikely(nes_feed_frames(feed) >= feed->wake_at))
		nes_feed_wake(feed);
out:
	spin_unlock(&feed->lock);
}

static size_t nes_feed_header_size(u32 slots)
{
	return PAGE_ALIGN(sizeof(struct nes_feed_header) + slots * sizeof(u32));
}

/* What a ring takes with one reader */
size_t nes_feed_memory(u32 slots)
{
	return nes_feed_header_size(slots) +
	       (size_t)(slots + 1) * NES_FEED_SEGMENT_SIZE;
}

/* The mapping has room for every reader's spare. */
size_t nes_feed_mmap_size(const struct nes_feed *feed)
{
	return (size_t)(1 + feed->slots + NES_MAX_READERS) *
	       NES_FEED_SEGMENT_SIZE;
}

/* What is at @offset in the mapping, or NULL. It stays as long as the feed. */
void *nes_feed_address(const struct nes_feed *feed, size_t offset)
{
	size_t number = offset / NES_FEED_SEGMENT_SIZE;

	if (offset < nes_feed_header_size(feed->slots))
		return (void *)feed->header + offset;
	/* Acquire; pairs with the release in nes_feed_grow(). */
	if (!number || number > smp_load_acquire(&feed->count))
		return NULL;
	return (void *)feed->segments[number].base +
	       offset % NES_FEED_SEGMENT_SIZE;
}

/* Add a segment, whose place is the next slot's or the next spare's. */
static bool nes_feed_grow(struct nes_feed *feed)
{
	u32 number = feed->count + 1;

	feed->segments[number].base = nes_shared_alloc(NES_FEED_SEGMENT_SIZE);
	if (!feed->segments[number].base)
		return false;
	feed->places[number - 1] = number;
	/* Release; pairs with the acquire in nes_feed_address(). */
	smp_store_release(&feed->count, number);
	return true;
}

static void nes_feed_free(struct kref *kref)
{
	struct nes_feed *feed = container_of(kref, struct nes_feed, kref);

	while (feed->count)
		vfree(feed->segments[feed->count--].base);
	vfree(feed->header);
	kvfree(feed->segments);
	kvfree(feed->places);
	kfree_rcu(feed, rcu);
}

struct nes_feed *nes_feed_alloc(u32 slots, bool timestamps)
{
	struct nes_feed *feed = kzalloc(sizeof(*feed), GFP_KERNEL_ACCOUNT);
	u32 most = slots + NES_MAX_READERS;

	if (!feed)
		return NULL;
	spin_lock_init(&feed->lock);
	u64_stats_init(&feed->counters.sync);
	kref_init(&feed->kref);
	INIT_LIST_HEAD(&feed->readers);
	feed->wake_at = U64_MAX;
	feed->timestamps = timestamps;
	feed->slots = slots;

	feed->header = nes_shared_alloc(nes_feed_header_size(slots));
	feed->segments = kvcalloc(1 + most, sizeof(*feed->segments),
				  GFP_KERNEL_ACCOUNT);
	feed->places = kvcalloc(most, sizeof(*feed->places),
				GFP_KERNEL_ACCOUNT);
	if (!feed->header || !feed->segments || !feed->places)
		goto err_free;
	while (feed->count < slots)
		if (!nes_feed_grow(feed))
			goto err_free;
	nes_feed_start(feed, 0);
	return feed;

err_free:
	nes_feed_free(&feed->kref);
	return NULL;
}

/*
 * Its rules are gone, and no reader will be added. A frame that is still on its way
 * then touches only the structure. Sums the counters, and drops the first reference.
 */
void nes_feed_stop(struct nes_feed *feed, u64 sum[NES_COUNTER_COUNT])
{
	spin_lock_bh(&feed->lock);
	feed->stopped = true;
	feed->used = NES_FEED_SEGMENT_SIZE;
	spin_unlock_bh(&feed->lock);
	nes_counters_sum(&feed->counters, sum);
	kref_put(&feed->kref, nes_feed_free);
}

/*
 * Start @reader, which is zeroed but for its control page, at the next frame. Callers
 * exclude each other. A reader that has gone leaves its spare for the next.
 */
int nes_reader_add(struct nes_reader *reader, struct nes_feed *feed,
		   struct nes_open_feed_resp *resp)
{
	u32 readers = READ_ONCE(feed->reader_count);

	if (readers == NES_MAX_READERS)
		return -ENOSPC;
	if (feed->count == feed->slots + readers && !nes_feed_grow(feed))
		return -ENOMEM;

	kref_get(&feed->kref);
	reader->feed = feed;
	init_waitqueue_head(&reader->wait);
	hrtimer_setup(&reader->timer, nes_reader_period_over, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_SOFT);

	spin_lock_bh(&feed->lock);
	list_add_tail(&reader->node, &feed->readers);
	WRITE_ONCE(feed->reader_count, feed->reader_count + 1);
	reader->frames_before = nes_feed_frames(feed);
	reader->bytes_before =
		u64_stats_read(&feed->counters.value[NES_RX_BYTES]);
	reader->dropped_before = feed->dropped;
	reader->control->hold = feed->places[feed->slot];
	reader->control->next = reader->frames_before;
	resp->slot = feed->slot;
	resp->offset = feed->used;
	resp->dropped = feed->dropped;
	spin_unlock_bh(&feed->lock);

	resp->mmap_size = nes_feed_mmap_size(feed);
	return 0;
}

/* Tell it that no more will come. Its hold still counts. */
void nes_reader_kill(struct nes_reader *reader)
{
	spin_lock_bh(&reader->feed->lock);
	reader->dead = true;
	reader->wake_at = 0;
	/* Release; whoever sees the flag sees every frame before it. */
	smp_store_release(&reader->control->flags, NES_RING_DEAD);
	spin_unlock_bh(&reader->feed->lock);
	wake_up_all(&reader->wait);
}

void nes_reader_remove(struct nes_reader *reader)
{
	struct nes_feed *feed = reader->feed;

	spin_lock_bh(&feed->lock);
	list_del(&reader->node);
	WRITE_ONCE(feed->reader_count, feed->reader_count - 1);
	spin_unlock_bh(&feed->lock);
	hrtimer_cancel(&reader->timer);
	kref_put(&feed->kref, nes_feed_free);
}

/* The loss includes what it will find gone when it leaves the segment that it holds. */
void nes_reader_describe(struct nes_reader *reader,
			 struct nes_reader_info *info)
{
	struct nes_feed *feed = reader->feed;
	u64 frames, oldest, gone;

	spin_lock_bh(&feed->lock);
	frames = nes_feed_frames(feed);
	oldest = nes_feed_ahead(feed, 1)->first;
	gone = oldest - min(oldest, nes_reader_held(reader)->end);
	info->frames = frames - reader->frames_before;
	info->bytes = u64_stats_read(&feed->counters.value[NES_RX_BYTES]) -
		      reader->bytes_before;
	info->lag = frames -
		    min(frames, READ_ONCE(reader->control->next) + gone);
	info->lost = min(info->frames,
			 READ_ONCE(reader->control->skipped) + gone) +
		     feed->dropped - reader->dropped_before;
	spin_unlock_bh(&feed->lock);
}
