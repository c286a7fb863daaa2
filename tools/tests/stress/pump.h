/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A QP that sends, and sniffs its port. Whatever befalls it, each request must
 * complete once and in order, as a success or a flush.
 */
#ifndef PUMP_H
#define PUMP_H

#include "tests/harness/endpoint.h"

struct pump {
	struct ep *ep;
	struct ibv_flow *flow;
	uint64_t posted;
	/* Completions: of sends, of receives, and those that were flushes */
	_Atomic uint64_t sent, received, flushed;
};

struct pump *pump_open(const char *device);
void pump_step(void *pump);
/* The QP is in ERR or gone: wait for all that it has left, and close it. */
void pump_close_flushed(struct pump *pump);

#endif
