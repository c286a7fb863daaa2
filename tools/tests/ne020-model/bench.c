// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

struct card *card;
struct sent_frame wire[8];
unsigned int frames_sent, msis;
unsigned int wire_limit = UINT_MAX;

static char *violations[16];
static unsigned int reported, taken;
static uint64_t now;

static void take_msi(uint64_t address, uint32_t data)
{
	same(address, 0xfee00000);
	same(data, 0x41);
	msis++;
}

static bool take_frame(unsigned int number, unsigned int port, const void *data,
		       size_t length)
{
	struct sent_frame *frame = &wire[frames_sent++ % ARRAY_SIZE(wire)];

	check(!number && length <= sizeof(frame->data));
	frame->port = port;
	frame->length = length;
	memcpy(frame->data, data, length);
	return true;
}

static bool has_room(unsigned int number, unsigned int port)
{
	check(!number && port < MAX_PORTS);
	return frames_sent < wire_limit;
}

static void take_violation(unsigned int number, const char *text)
{
	check(!number && reported < ARRAY_SIZE(violations));
	violations[reported++] = strdup(text);
}

struct card_host bench_host = { .msi = take_msi,
				.transmit = take_frame,
				.has_room = has_room,
				.violation = take_violation };

uint32_t rd(uint32_t offset)
{
	return card_read(card, 0, BAR0 + offset, 4);
}

void wr(uint32_t offset, uint32_t value)
{
	card_write(card, 0, BAR0 + offset, 4, value);
}

void plug(struct card_config config)
{
	config.device_id = config.device_id ?: 0x0100;
	config.revision = config.revision ?: 5;
	config.phy = config.phy ?: 1;
	config.ports = config.ports ?: 1;
	config.speed = config.speed ?: 10;
	config.functions = config.ports;
	if (card)
		card_free(card);
	card = card_new(&config, &bench_host);
	now = 0;
	card_config_write(card, 0, 0x10, 4, BAR0);
	card_config_write(card, 0, 0x18, 4, BAR2);
	card_config_write(card, 0, 0x04, 2, 6);
}

void plug_guessing(const char *guess, unsigned int ports)
{
	check(card_find_guess(guess));
	plug((struct card_config){ .guesses = card_find_guess(guess),
				   .ports = ports });
}

void enable_msi(void)
{
	card_config_write(card, 0, 0x54, 4, 0xfee00000);
	card_config_write(card, 0, 0x5c, 2, 0x41);
	card_config_write(card, 0, 0x52, 2, 1);
}

void pass_time(uint64_t nanoseconds)
{
	now += nanoseconds;
	while (card_deadline(card) < now)
		card_advance(card, card_deadline(card));
	card_advance(card, now);
}

void inject(const char *fault)
{
	check(!card_inject(card, fault));
}

void caught(const char *text)
{
	if (taken == reported)
		errx(1, "not reported: %s", text);
	if (!strstr(violations[taken], text))
		errx(1, "reported '%s', not '%s'", violations[taken], text);
	taken++;
}

uint64_t count_of(const char *name)
{
	char text[32768] = "", *line;
	FILE *out = fmemopen(text, sizeof(text), "w");

	card_print_counts(card, out);
	fclose(out);
	line = strstr(text, name);
	check(line && line[strlen(name)] == ' ');
	return strtoull(line + strlen(name), NULL, 10);
}

uint16_t mdio(unsigned int op, unsigned int reg, uint16_t data)
{
	xwr(0x2084, op << 28 | 4 << 23 | reg << 18 | 2 << 16 | data);
	check(xrd(0x21f0) & 1);
	xwr(0x21f0, 1);
	return xrd(0x2084);
}

uint16_t c45_read(unsigned int device, uint16_t reg)
{
	mdio(0, device, reg);
	return mdio(3, device, 0);
}

void c45_write(unsigned int device, uint16_t reg, uint16_t value)
{
	mdio(0, device, reg);
	mdio(1, device, value);
}

/* Prints the test's TAP line, and returns whether it failed. */
static bool run(const struct test *test, unsigned int number)
{
	int status = 1;

	fflush(stdout);
	if (!fork()) {
		alarm(60);
		plug((struct card_config){});
		test->run();
		if (taken < reported)
			errx(1, "unexpected violation: %s", violations[taken]);
		exit(0);
	}
	wait(&status);
	printf("%sok %u - %s\n", status ? "not " : "", number, test->name);
	return status;
}

int main(int argc, char **argv)
{
	const struct test *lists[] = { control_tests,	frame_tests,
				       violation_tests, guess_tests,
				       direct_tests,	recovery_tests };
	bool list = argc > 1 && !strcmp(argv[1], "--list"), failed = false;
	unsigned int count = 0;
	regex_t wanted;

	if (regcomp(&wanted, argc > 1 + list ? argv[1 + list] : "",
		    REG_EXTENDED | REG_NOSUB))
		errx(2, "bad regular expression");
	ram = allocated(calloc(1, RAM_BYTES));
	ram_address = 0x140000000;
	bench_host.memory[0] = (struct region){ ram_address, RAM_BYTES, ram };
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct test *test = lists[i]; test->name; test++) {
			if (regexec(&wanted, test->name, 0, NULL, 0))
				continue;
			if (list)
				puts(test->name);
			else
				failed |= run(test, ++count);
		}
	}
	regfree(&wanted);
	if (!list)
		printf("1..%u\n", count);
	return failed;
}
