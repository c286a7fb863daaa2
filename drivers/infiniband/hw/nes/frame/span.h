/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A run of bytes in pinned pages: one checked SGE, or a request's inline data */
#ifndef NES_FRAME_SPAN_H
#define NES_FRAME_SPAN_H

#include <linux/mm.h>

struct nes_span {
	/* The linear-map address of its first page, then of those that follow */
	void *const *pages;
	/* Below PAGE_SIZE */
	u32 offset;
	u32 len;
};

static __always_inline void nes_span_init(struct nes_span *span,
					  void *const *pages, size_t offset,
					  u32 len)
{
	span->pages = pages + offset / PAGE_SIZE;
	span->offset = offset % PAGE_SIZE;
	span->len = len;
}

static __always_inline void *nes_span_start(const struct nes_span *span)
{
	return span->pages[0] + span->offset;
}

/* Take the span's first contiguous piece off it, and return its length. */
static inline u32 nes_span_pull(struct nes_span *span, void **piece)
{
	u32 len = min_t(u32, span->len, PAGE_SIZE - span->offset);

	*piece = nes_span_start(span);
	span->pages++;
	span->offset = 0;
	span->len -= len;
	return len;
}

/* Up to this length, plain moves end sooner than a string instruction starts. */
#define NES_SHORT_COPY 256

static __always_inline void nes_copy(void *to, const void *from, size_t len)
{
	if (len - 32 > NES_SHORT_COPY - 32) {
		/* Given a bound, GCC would inline "rep movsq", and not call the CPU's own. */
		OPTIMIZER_HIDE_VAR(len);
		memcpy(to, from, len);
		return;
	}
	for (; len > 64; len -= 64, to += 64, from += 64) {
		memcpy(to, from, 64);
		/* Keep it a loop. */
		OPTIMIZER_HIDE_VAR(len);
	}
	if (len > 32)
		memcpy(to, from, 32);
	memcpy(to + len - 32, from + len - 32, 32);
}

void nes_spans_read_slow(const struct nes_span *spans, u8 *to, u32 len);

/* Copy out the first @len bytes of @spans, which hold at least that many. */
static __always_inline void nes_spans_read(const struct nes_span *spans, u8 *to,
					   u32 len)
{
	u32 first = PAGE_SIZE - spans->offset;

	if (likely(len <= spans->len && len <= first)) {
		nes_copy(to, nes_span_start(spans), len);
	} else if (len <= spans->len && len <= PAGE_SIZE) {
		nes_copy(to, nes_span_start(spans), first);
		nes_copy(to + first, spans->pages[1], len - first);
	} else {
		nes_spans_read_slow(spans, to, len);
	}
}

void nes_pages_write_slow(void *const *pages, size_t offset, const u8 *from,
			  u32 len);

/* Copy in @len bytes, at @offset from the start of the first of @pages. */
static __always_inline void nes_pages_write(void *const *pages, size_t offset,
					    const u8 *from, u32 len)
{
	if (likely(offset % PAGE_SIZE + len <= PAGE_SIZE))
		nes_copy(pages[offset / PAGE_SIZE] + offset % PAGE_SIZE, from,
			 len);
	else
		nes_pages_write_slow(pages, offset, from, len);
}

#endif
