/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* These files see the kernel's headers, and so cannot include the C library's. */
#ifndef FUZZ_H
#define FUZZ_H

#include <linux/minmax.h>
#include <linux/string.h>

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
void *calloc(size_t count, size_t size);
void free(void *block);
int printf(const char *format, ...);
void abort(void);

#define REQUIRE(condition)                                                     \
	do {                                                                   \
		if (!(condition)) {                                            \
			printf("%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                               \
		}                                                              \
	} while (0)

struct input {
	const u8 *data;
	size_t size;
};

/* Zeros follow the input's end. */
static inline void take_bytes(struct input *input, void *to, size_t size)
{
	size_t there = min(size, input->size);

	memcpy(to, input->data, there);
	memset(to + there, 0, size - there);
	input->data += there;
	input->size -= there;
}

#define take(input, type)                                   \
	({                                                  \
		type value_;                                \
		take_bytes(input, &value_, sizeof(value_)); \
		value_;                                     \
	})

#endif
