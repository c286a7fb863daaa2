/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One card on the bench, with no QEMU. A violation that a test did not expect fails it. */
#ifndef NE020_MODEL_BENCH_H
#define NE020_MODEL_BENCH_H

#include "programs/ne020-model/card/card.h"
#include "steps.h"

#define BAR0 0xfe000000
#define BAR2 0xfe100000

struct test {
	const char *name;
	void (*run)(void);
};

#define TEST(function)              \
	{                           \
#function, function \
	}

struct sent_frame {
	unsigned int port;
	size_t length;
	uint8_t data[2048];
};

extern const struct test control_tests[], frame_tests[], violation_tests[];
extern const struct test guess_tests[], direct_tests[], recovery_tests[];
extern struct card_host bench_host;
extern struct card *card;
extern struct sent_frame wire[8];
extern unsigned int frames_sent, msis;
/* The wire has room while frames_sent is below this. */
extern unsigned int wire_limit;

/* Replaces the default card; fields left 0 get their defaults. */
void plug(struct card_config config);
/* The same, with the guess of that name */
void plug_guessing(const char *guess, unsigned int ports);
void enable_msi(void);
/* Moves the clock on, and stops at each deadline on the way. */
void pass_time(uint64_t nanoseconds);
void inject(const char *fault);
/* Takes the oldest violation, which must contain @text. */
void caught(const char *text);
uint64_t count_of(const char *name);
uint16_t mdio(unsigned int op, unsigned int reg, uint16_t data);
uint16_t c45_read(unsigned int device, uint16_t reg);
void c45_write(unsigned int device, uint16_t reg, uint16_t value);

#endif
