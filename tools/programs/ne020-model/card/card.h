/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The NE020 as its host sees it. Nothing in this folder knows of QEMU, reads a
 * clock or blocks: each call does all the work that it makes possible.
 */
#ifndef NE020_MODEL_CARD_H
#define NE020_MODEL_CARD_H

#include <stdio.h>

#include "util.h"

#define MAX_FUNCTIONS 8
#define MAX_PORTS 4
#define MAX_REGIONS 8

struct card;

/* Where the card's behaviour is unknown, each of these makes the harsher guess. */
enum guess {
	GUESS_EDGE_MSI,
	GUESS_STATUS_BITS,
	GUESS_MINOR_CODES,
	GUESS_TAG_OR_CHECKSUMS,
	GUESS_RECEIVE_FIRST,
	GUESS_MAC_UNMASKED,
	GUESS_FILTER_PER_PORT,
	GUESS_FOUR_FRAGMENTS,
	GUESS_SLOW_DRAIN,
	GUESS_LATE_DMA,
	GUESS_STALL_CARD,
	GUESS_CUT_LONG_FRAMES,
	GUESS_TIMER_WIRING,
	GUESSES
};

struct card_config {
	unsigned int number; /* among the cards of one machine */
	unsigned int device_id, revision, phy, ports, functions;
	unsigned int speed; /* in Gbit/s: 1 or 10 */
	bool cold_phy; /* a clause-45 PHY needs its whole set-up */
	bool handshake; /* the firmware accepts the iWARP handshake */
	bool power_management; /* it has D3hot, which keeps no state */
	bool root_port; /* it is below a PCI Express root port */
	uint32_t guesses; /* a bit for each enum guess */
};

struct region {
	uint64_t address, size;
	uint8_t *data;
};

struct card_host {
	struct region memory[MAX_REGIONS];
	FILE *trace, *send_log, *receive_log; /* or NULL */
	void (*msi)(uint64_t address, uint32_t data);
	/* Returns false if the frame was lost. */
	bool (*transmit)(unsigned int card, unsigned int port,
			 const void *frame, size_t length);
	/* While this returns false, the port's sends stay in their rings. */
	bool (*has_room)(unsigned int card, unsigned int port);
	void (*violation)(unsigned int card, const char *text);
	/* Has the card's root port report an uncorrectable error; or NULL */
	void (*report_aer)(unsigned int card, bool fatal);
};

struct card *card_new(const struct card_config *config,
		      const struct card_host *host);
void card_free(struct card *card);
void card_bus_reset(struct card *card);

uint32_t card_config_read(struct card *card, unsigned int f, uint32_t offset,
			  unsigned int size);
void card_config_write(struct card *card, unsigned int f, uint32_t offset,
		       unsigned int size, uint32_t value);
/* @address is a bus address within one of function @f's BARs. */
uint64_t card_read(struct card *card, unsigned int f, uint64_t address,
		   unsigned int size);
void card_write(struct card *card, unsigned int f, uint64_t address,
		unsigned int size, uint64_t value);
bool card_intx(const struct card *card);

void card_receive(struct card *card, unsigned int port, const void *frame,
		  size_t length);
/* Due when the host's has_room() has turned true for a port */
void card_resume_sends(struct card *card);

/* Times are in nanoseconds. card_advance() is due again at card_deadline(). */
void card_advance(struct card *card, uint64_t now);
uint64_t card_deadline(const struct card *card);

/* Takes NAME or NAME:NUMBER; returns NULL, or what is wrong with it. */
const char *card_inject(struct card *card, const char *fault);
void card_list_faults(FILE *out);
/* Returns the bits of the guess called @name, or of "all"; 0 if there is none. */
uint32_t card_find_guess(const char *name);
void card_list_guesses(FILE *out);
void card_print_counts(const struct card *card, FILE *out);

#endif
