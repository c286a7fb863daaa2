/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A scenario is a test that runs beside another process's stream of frames. It
 * fails if that stream suffers, or if the kernel keeps any of its objects.
 *
 * $NES_SEED fixes the random choices, though not how threads interleave.
 * $NES_SCALE multiplies the rounds. Both are 1 by default.
 */
#ifndef SCENARIO_H
#define SCENARIO_H

#include "interface.h"
#include "netlink.h"
#include "pump.h"
#include "raw.h"
#include "stream.h"
#include "tap.h"

#define SCENARIO(name)                     \
	static void name##_body(void);     \
	TEST(name)                         \
	{                                  \
		run_scenario(name##_body); \
	}                                  \
	static void name##_body(void)

void run_scenario(void (*body)(void));
/* Stop the stream. Returns how many of its frames have reached rx_dev. */
uint64_t hold_stream(void);
void resume_stream(void);
/* Make it a trickle, for a scenario whose load is on other interfaces. */
void ease_stream(void);
/* Wait until more of its frames have arrived. */
void await_traffic(void);

unsigned int rounds(unsigned int at_scale_one);
/* Add to a total that "make stress" reports. */
void tally(const char *what, uint64_t count);

/* Each thread has a sequence of its own. */
uint32_t random32(void);
void random_bytes(void *to, size_t size);
#define below(limit) (random32() % (limit))
#define one_in(n) (!below(n))
#define ONE_OF(...)                                          \
	({                                                   \
		const uint64_t choices_[] = { __VA_ARGS__ }; \
		choices_[below(ARRAY_SIZE(choices_))];       \
	})

/* Call @step again and again in a new thread, until stop_threads(). */
void repeat(void (*step)(void *), void *arg);
void stop_threads(void);
/* As fork(), with a random sequence of its own and no threads to stop */
pid_t spawn(void);
/* Give up root and every capability. */
void become_nobody(void);

#endif
