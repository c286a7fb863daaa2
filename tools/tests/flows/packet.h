/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Frames built from their fields */
#ifndef PACKET_H
#define PACKET_H

#include <netinet/ether.h>
#include <netinet/in.h>

#include "tests/harness/endpoint.h"

/* Addresses that no interface has */
#define UNICAST "02:00:00:00:00:77"
#define SOURCE "02:00:00:00:00:99"
#define IP4 "198.51.100.7"
#define IP6 "2001:db8:1::7"

enum fragment {
	WHOLE,
	FIRST_FRAGMENT,
	LATER_FRAGMENT
};

/* Zero stands for the default. */
struct packet {
	/* UNICAST and SOURCE */
	const char *dst, *src;
	/* The outer one first. Two make an 802.1ad frame. */
	uint16_t tci[2];
	/* That of the IP version, or else TEST_ETHERTYPE */
	uint16_t type;

	/* With no "to" there is no IP header. */
	const char *to, *from;
	/* UDP */
	uint8_t protocol;
	uint8_t tos, ttl;
	uint16_t id;
	uint32_t label;
	bool dont_fragment;
	/* IPv4 options, or an IPv6 hop-by-hop header */
	bool options;
	enum fragment fragment;

	/* The source port's high byte is where ICMP and IGMP have their type. */
	uint16_t src_port, port;
	uint32_t sequence;
	/* 40 bytes, which depend on the sequence number */
	uint32_t payload;
	/* Leave zeros in the checksums. */
	bool unsummed;
};

struct packet with_defaults(struct packet packet);
struct frame build(struct packet packet);
#define FRAME(...) build((struct packet){ __VA_ARGS__ })
/* Returns the address's length: 4 or 16. */
size_t parse_ip(const char *text, void *address);
/* Is it one of these, or something that the host said of its own accord? */
bool is_test_frame(const uint8_t *data);

#endif
