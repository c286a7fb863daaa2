/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Interfaces for scenarios. Each gets a link of the same name. */
#ifndef INTERFACE_H
#define INTERFACE_H

#include "pump.h"

/* The virtio NIC whose queue never drains: see guest.sh. */
#define STUCK "eth2"

/* Move to a new network namespace, in which nothing speaks unasked. */
void leave_the_host(void);
/* There, make the veth pair t0 and t1. */
void make_pair(void);
/* Bring an interface up, and add its link. */
void link_up(const char *interface);
/* Take the link away, and the interface down. */
void link_down(const char *interface);
void set_queues(const char *interface, unsigned int count);
/* Send until the pump has requests that wait for the interface. */
void stall(struct pump *pump);

#endif
