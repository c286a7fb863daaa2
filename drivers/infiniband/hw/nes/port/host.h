/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sharing multicast with the host's stack, in both directions */
#ifndef NES_PORT_HOST_H
#define NES_PORT_HOST_H

#include <linux/inetdevice.h>
#include <net/raw.h>
#include <net/udp.h>

#include "port/port.h"

/*
 * Where the stack lists the sockets that could want one UDP stream. Nothing
 * announces a bind(), so these are read for each frame. They last as long as the
 * namespace.
 */
struct nes_host_watch {
	const struct hlist_head *udp;
	const struct hlist_head *raw;
	/* Not zero while a multicast router runs */
	const int *routers;
};

/* These need bottom halves off, and RCU. */
void nes_watch_ipv6(struct nes_host_watch *watch, struct net *net);
bool nes_nic_wants(const struct net_device *nic, struct nes_frame *frame);
bool __nes_host_wants(const struct nes_port *port, struct nes_frame *frame);
bool nes_sockets_want(const struct nes_port *port, const u8 *data, u32 len);
void __nes_loop_back(struct nes_port *port, const void *sender, const u8 *data,
		     u32 len);

static inline struct hlist_head *nes_udp_chain(struct net *net, __be16 port)
{
	return &udp_hashslot(nes_udp_table(net), net, ntohs(port))->head;
}

static inline struct hlist_head *nes_raw_chain(struct raw_hashinfo *table,
					       const struct net *net)
{
	return &table->ht[raw_hashfunc(net, IPPROTO_UDP)];
}

static __always_inline void nes_watch_ipv4(struct nes_host_watch *watch,
					   struct net *net, __be16 port)
{
	watch->udp = nes_udp_chain(net, port);
	watch->raw = nes_raw_chain(&raw_v4_hashinfo, net);
	watch->routers = &IPV4_DEVCONF_ALL(net, MC_FORWARDING);
}

/* For UDP over IPv4 or IPv6 */
static __always_inline void nes_watch_init(struct nes_host_watch *watch,
					   struct net *net,
					   const union nes_key *key)
{
	nes_watch_ipv4(watch, net, key->dst_port);
	if (!(key->layers & NES_LAYER_IPV4))
		nes_watch_ipv6(watch, net);
}

/* Returns false, and leaves @watch alone, for a frame that the host always gets. */
static inline bool nes_host_watch(const struct nes_port *port,
				  const struct nes_headers *headers,
				  struct nes_host_watch *watch)
{
	if (!(headers->key.layers & NES_LAYER_UDP) ||
	    headers->layout.network > VLAN_ETH_HLEN)
		return false;
	nes_watch_init(watch, dev_net(port->netdev), &headers->key);
	return true;
}

/* 0 if no socket can want the stream. Callers test several such words at once. */
static __always_inline unsigned long
nes_watch_read(const struct nes_host_watch *watch)
{
	return (unsigned long)READ_ONCE(watch->udp->first) |
	       (unsigned long)READ_ONCE(watch->raw->first) |
	       (u32)READ_ONCE(*watch->routers);
}

/* May anything in the stack want a received multicast frame? True when in doubt. */
static __always_inline bool nes_host_wants(const struct nes_port *port,
					   const struct nes_host_watch *watch,
					   struct nes_frame *frame)
{
	const struct net_device *netdev = port->netdev;

	if (likely(!(READ_ONCE(port->host_copy) | frame->meta.nic_wants) &&
		   !(nes_watch_read(watch) |
		     (unsigned long)rcu_access_pointer(netdev->rx_handler)) &&
		   list_empty(&netdev->ptype_specific) &&
		   (!(frame->headers.layout.layers & NES_LAYER_VLAN) ||
		    list_empty(&netdev->adj_list.upper))))
		return false;
	return __nes_host_wants(port, frame);
}

/*
 * May a rule or a socket of this interface want a frame that a sender transmits?
 * @len may cover only its headers.
 */
static __always_inline bool nes_may_loop_back(const struct nes_port *port,
					      const u8 *data, u32 len)
{
	struct nes_host_watch watch;

	if (!(data[0] & 1))
		return nes_port_has_rules(port) &&
		       (READ_ONCE(port->sniffers) ||
			nes_port_loops_back(port, data));
	if (nes_bloom_passes(&port->bloom, data))
		return true;
	if (likely(nes_is_plain_udp(data, len))) {
		nes_watch_ipv4(
			&watch, dev_net(port->netdev),
			get_unaligned(
				(const __be16 *)(data + NES_PLAIN_DPORT)));
		if (likely(!nes_watch_read(&watch)))
			return false;
	}
	return nes_sockets_want(port, data, len);
}

struct net_device *nes_bond_or_self(struct net_device *netdev);
struct rtable *nes_route_to_host(struct net_device *netdev, __be32 saddr,
				 __be32 daddr, u8 protocol);

#endif
