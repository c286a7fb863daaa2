/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What joins the cards to QEMU */
#ifndef NE020_MODEL_H
#define NE020_MODEL_H

#include "card/card.h"
#include "card/fifo.h"

#define MAX_CARDS 12
#define FIRST_SLOT 0x0c
#define ROOT_PORT_ID "ne020-port-%u"
#define WIRE_FRAME 69632 /* the longest that QEMU passes on */

struct wire {
	int fd; /* -1 if nothing is at the other end */
	struct fifo out;
	size_t written; /* of the first frame in @out */
	uint64_t moved; /* when @out last moved, or was not full */
	bool stuck; /* that was too long ago to wait for it */
	size_t filled;
	uint8_t in[2 * WIRE_FRAME];
};

struct slot {
	struct card_config config;
	struct card *card;
	int proxy[MAX_FUNCTIONS];
	struct wire wire[MAX_PORTS];
	int irq; /* the IOAPIC input for its INTx, or -1 */
	bool irq_stale;
};

struct model {
	struct card_host host;
	struct slot slot[MAX_CARDS];
	unsigned int cards;
	bool hub;
	struct fifo hub_queue;
	const char *control;
	int counts; /* a file, or -1 */
	int monitor; /* QEMU's, if a card has a root port; or -1 */
	bool failed;
};

/* options.c: makes the cards, and returns QEMU's command line */
char **parse_options(struct model *model, int argc, char **argv);

/* qemu.c */
pid_t qemu_start(struct model *model, char **argv, int *qtest);

/* proxy.c */
void proxy_serve(struct model *model, struct slot *slot, unsigned int f);

/* interrupt.c */
void interrupt_init(int qtest);
int interrupt_fd(void);
void interrupt_drain(void);
void interrupt_message(uint64_t address, uint32_t data);
void interrupt_find_route(struct slot *slot);
void interrupt_update_lines(const struct model *model, bool cpu_waits);

/* aer.c */
void aer_init(int monitor);
void aer_report(unsigned int card, bool fatal);

/* wire.c */
bool wire_send(struct wire *wire, const void *frame, size_t length);
bool wire_has_room(const struct wire *wire);
void wire_flush(struct wire *wire, uint64_t now);
void wire_advance(struct wire *wire, uint64_t now);
void wire_receive(struct slot *slot, unsigned int port,
		  void (*deliver)(struct slot *slot, unsigned int port,
				  const void *frame, size_t length));

/* hub.c */
bool hub_from_port(struct model *model, unsigned int card, unsigned int port,
		   const void *frame, size_t length);
void hub_from_wire(struct model *model, const void *frame, size_t length);
void hub_run(struct model *model);

/* files.c */
void write_reports(struct model *model);
void obey_control_file(struct model *model);

#endif
