/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The two modelled cards: tx_dev is on card 0, and rx_dev on card 1. */
#ifndef MODEL_H
#define MODEL_H

#include "tests/harness/endpoint.h"

#define PAGE 4096

/* Have the model obey a line, and bring its files up to date. */
void tell(const char *line);
/* The last lines of one of the model's logs. The text lasts like sh()'s. */
const char *model_log(const char *name);
/* Frames that card 0 has sent, and card 1 received, on all their IMA queues */
uint64_t ima_sent(void);
uint64_t ima_received(void);
uint64_t model_count(const char *name);

/* What "rdma res show qp -dd" says of the QP must include @text. */
void expect_shown(struct ep *ep, const char *text);
/* A figure of "ethtool -S" */
uint64_t statistic(const char *device, const char *name);

uint64_t physical(const void *address);
/* Send the frame, and expect it. */
void cross(struct ep *from, struct ep *to, struct frame frame);
/* Post @count unsignalled sends of it in one chain. */
void send_burst(struct ep *from, struct frame frame, size_t count);
/* Turn a setting of rx_dev on or off. */
void set_link(const char *setting, bool on);
/* A socket of rx_dev's host in @group, on port 1 */
int host_socket(const char *group);
/* Its next datagram must be this untagged frame's payload. */
void expect_datagram(int fd, struct frame frame);

#endif
