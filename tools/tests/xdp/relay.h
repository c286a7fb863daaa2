/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Between timestamps.c and relay.bpf.c */
#ifndef RELAY_H
#define RELAY_H

/* The interface that a stamped frame is sent on */
#define RELAY_IFINDEX 7777
/* How many bytes it loses after its Ethernet header */
#define RELAY_CUT 128

#endif
