/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef TRACE_FUZZ_H
#define TRACE_FUZZ_H

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A copy with no room to spare, so that ASan sees a read past its end */
static inline void *exact_copy(const void *data, size_t size)
{
	return memcpy(malloc(size), data, size);
}

#endif
