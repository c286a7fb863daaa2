// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "rule.h"

/* As in most programs, the attribute's own size is left at 0. */
struct ibv_flow *create_rule(struct ibv_qp *qp, const struct rule *rule)
{
	struct {
		struct ibv_flow_attr attr;
		uint8_t specs[sizeof(rule->specs)];
	} flow = { .attr = { .type = rule->type,
			     .priority = rule->priority,
			     .port = 1,
			     .flags = rule->flags } };
	uint8_t *next = flow.specs;

	for (size_t i = 0; i < ARRAY_SIZE(rule->specs); i++) {
		next = mempcpy(next, &rule->specs[i], rule->specs[i].hdr.size);
		flow.attr.num_of_specs += !!rule->specs[i].hdr.size;
	}
	return ibv_create_flow(qp, &flow.attr);
}

struct ibv_flow *rule_at(const char *file, int line, struct ibv_qp *qp,
			 const struct rule *rule)
{
	struct ibv_flow *flow = create_rule(qp, rule);

	if (!flow)
		test_fail(file, line, "the rule was refused: %m");
	return flow;
}

static size_t size_of(enum ibv_flow_spec_type type)
{
	switch (type) {
	case IBV_FLOW_SPEC_ETH:
		return sizeof(struct ibv_flow_spec_eth);
	case IBV_FLOW_SPEC_IPV4:
		return sizeof(struct ibv_flow_spec_ipv4);
	case IBV_FLOW_SPEC_IPV4_EXT:
		return sizeof(struct ibv_flow_spec_ipv4_ext);
	case IBV_FLOW_SPEC_IPV6:
		return sizeof(struct ibv_flow_spec_ipv6);
	case IBV_FLOW_SPEC_TCP:
	case IBV_FLOW_SPEC_UDP:
		return sizeof(struct ibv_flow_spec_tcp_udp);
	case IBV_FLOW_SPEC_ACTION_TAG:
		return sizeof(struct ibv_flow_spec_action_tag);
	case IBV_FLOW_SPEC_ACTION_DROP:
		return sizeof(struct ibv_flow_spec_action_drop);
	default:
		return sizeof(struct ibv_flow_spec);
	}
}

struct ibv_flow_spec any(enum ibv_flow_spec_type type)
{
	struct ibv_flow_spec spec;

	memset(&spec, 0, sizeof(spec));
	spec.hdr.type = type;
	spec.hdr.size = size_of(type);
	return spec;
}

struct ibv_flow_spec to_macs(const char *mac, const char *mask)
{
	struct ibv_flow_spec spec = any(IBV_FLOW_SPEC_ETH);

	parse_mac(mac, spec.eth.val.dst_mac);
	parse_mac(mask, spec.eth.mask.dst_mac);
	return spec;
}

struct ibv_flow_spec to_mac(const char *mac)
{
	return to_macs(mac, "ff:ff:ff:ff:ff:ff");
}

struct ibv_flow_spec on_vlan(const char *mac, uint16_t tci, uint16_t mask)
{
	struct ibv_flow_spec spec = to_mac(mac);

	spec.eth.val.vlan_tag = htons(tci);
	spec.eth.mask.vlan_tag = htons(mask);
	return spec;
}

struct ibv_flow_spec to_ips(const char *address, const char *mask)
{
	struct ibv_flow_spec spec;

	if (strchr(address, ':')) {
		spec = any(IBV_FLOW_SPEC_IPV6);
		parse_ip(address, spec.ipv6.val.dst_ip);
		parse_ip(mask, spec.ipv6.mask.dst_ip);
	} else {
		spec = any(IBV_FLOW_SPEC_IPV4);
		parse_ip(address, &spec.ipv4.val.dst_ip);
		parse_ip(mask, &spec.ipv4.mask.dst_ip);
	}
	return spec;
}

struct ibv_flow_spec to_ip(const char *address)
{
	static const char all[] = "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff";

	return to_ips(address, strchr(address, ':') ? all : "255.255.255.255");
}

struct ibv_flow_spec to_udp(uint16_t port)
{
	struct ibv_flow_spec spec = any(IBV_FLOW_SPEC_UDP);

	spec.tcp_udp.val.dst_port = htons(port);
	spec.tcp_udp.mask.dst_port = 0xffff;
	return spec;
}

struct ibv_flow_spec to_tcp(uint16_t port)
{
	struct ibv_flow_spec spec = to_udp(port);

	spec.hdr.type = IBV_FLOW_SPEC_TCP;
	return spec;
}

struct ibv_flow_spec tag(uint32_t id)
{
	struct ibv_flow_spec spec = any(IBV_FLOW_SPEC_ACTION_TAG);

	spec.flow_tag.tag_id = id;
	return spec;
}
