/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The queues of one CQ, modelled with 64-bit counts that never wrap. Each step
 * runs libnes on the fake device, and fails the test if the two disagree.
 */
#ifndef MODEL_H
#define MODEL_H

#include "device.h"
#include "tests/harness/test.h"

#define MODEL_QPS 3
#define MAX_DEPTH 32768

struct queue {
	struct ibv_qp *qp;
	struct fake_ring *ring;
	bool receive;
	/* Counts of requests. A request's wr_id is its number. */
	uint64_t posted, consumed;
	/* One past the last request that was polled, and the last signalled one */
	uint64_t polled, awaited;
	/* The first signalled request from "polled" on, or else "posted" */
	uint64_t unpolled;
	/* Which requests were signalled, by number modulo MAX_DEPTH */
	bool signaled[MAX_DEPTH];
};

struct model {
	struct ibv_pd *pd;
	struct ibv_cq_ex *cq;
	/* Each QP's send queue, and then its receive queue */
	struct queue queues[2 * MODEL_QPS];
	unsigned int queue_count;
	/* While set, each doorbell fails with it. */
	int doorbell_error;
};

extern struct model model;

/* The phase flag of the completion at @index */
uint8_t model_phase_at(uint32_t index);
/* The CQ's indices start at @index. */
void model_open(uint32_t cq_depth, uint32_t index);
/* Both work rings' indices start at @index. Returns the send queue. */
struct queue *model_add_qp(uint32_t send_depth, uint32_t recv_depth,
			   uint32_t index);
/* These take a send queue. The second makes a new QP in its place. */
void model_reset(struct queue *sq);
void model_replace(struct queue *sq, uint32_t index);

/*
 * Post a chain of up to 64. Bit n of @signals is for the nth send; @by_wr uses the
 * ibv_wr_ calls. Returns how many were posted.
 */
uint32_t model_post(struct queue *queue, uint32_t count, uint64_t signals,
		    bool by_wr);
/* Let the kernel complete up to @count requests. */
void model_complete(struct queue *queue, uint32_t count);
/* Poll for up to @count, at most 64. Returns how many came. */
uint32_t model_poll(uint32_t count);
/* The same by the iterator, which calls @between after each completion */
uint32_t model_iterate(uint32_t count, void (*between)(void));
/* Remove the device, and expect each request to complete or be flushed. */
void model_remove_device(void);

#endif
