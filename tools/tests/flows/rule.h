/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Flow rules, written briefly */
#ifndef RULE_H
#define RULE_H

#include "packet.h"

#define DONT_TRAP IBV_FLOW_ATTR_FLAGS_DONT_TRAP

struct rule {
	enum ibv_flow_attr_type type;
	uint16_t priority;
	uint32_t flags;
	/* Up to the first of size 0 */
	struct ibv_flow_spec specs[6];
};

/* Returns NULL and sets errno if it is refused. */
struct ibv_flow *create_rule(struct ibv_qp *qp, const struct rule *rule);
struct ibv_flow *rule_at(const char *file, int line, struct ibv_qp *qp,
			 const struct rule *rule);
#define try_rule(qp, ...) create_rule(qp, &(struct rule){ __VA_ARGS__ })
#define add_rule(qp, ...) \
	rule_at(__FILE__, __LINE__, qp, &(struct rule){ __VA_ARGS__ })
#define remove_rule(flow) EQUAL(ibv_destroy_flow(flow), 0)

/* A spec of @type whose masks are zero */
struct ibv_flow_spec any(enum ibv_flow_spec_type type);
struct ibv_flow_spec to_mac(const char *mac);
struct ibv_flow_spec to_macs(const char *mac, const char *mask);
struct ibv_flow_spec on_vlan(const char *mac, uint16_t tci, uint16_t mask);
/* IPV4 or IPV6, by the address's form */
struct ibv_flow_spec to_ip(const char *address);
struct ibv_flow_spec to_ips(const char *address, const char *mask);
struct ibv_flow_spec to_udp(uint16_t port);
struct ibv_flow_spec to_tcp(uint16_t port);
struct ibv_flow_spec tag(uint32_t id);
#define drop() any(IBV_FLOW_SPEC_ACTION_DROP)

#endif
