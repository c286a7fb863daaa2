// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The stack costs several times as much as a delivery to a QP, so it gets a
 * shared frame only if something there may want it. Membership does not tell:
 * programs join with a socket that they never read.
 */
#include <net/rawv6.h>
#include <net/route.h>

#include "port/host.h"

/* A longer hash chain counts as a match. */
#define NES_MAX_CHAIN 16

/* Does the socket's local address let it have the datagram? */
static bool nes_socket_accepts(const struct sock *sk, const union nes_key *key)
{
	if (key->layers & NES_LAYER_IPV4)
		return !ipv6_only_sock(sk) &&
		       (!sk->sk_rcv_saddr ||
			sk->sk_rcv_saddr == key->dst_ip.s6_addr32[3]);
#if IS_ENABLED(CONFIG_IPV6)
	return sk->sk_family == AF_INET6 &&
	       (ipv6_addr_any(&sk->sk_v6_rcv_saddr) ||
		ipv6_addr_equal(&sk->sk_v6_rcv_saddr, &key->dst_ip));
#else
	return false;
#endif
}

/* @number is a UDP socket's port, or a raw socket's protocol. */
static bool nes_chain_wants(const struct hlist_head *chain,
			    const struct net *net, u16 number,
			    const union nes_key *key)
{
	const struct sock *sk;
	u32 length = 0;

	hlist_for_each_entry_rcu(sk, chain, sk_node, rcu_read_lock_bh_held())
		if (++length > NES_MAX_CHAIN ||
		    (sk->sk_num == number && net_eq(sock_net(sk), net) &&
		     nes_socket_accepts(sk, key)))
			return true;
	return false;
}

/* Turn an IPv4 stream's watch into that of IPv6 with the same port. */
void nes_watch_ipv6(struct nes_host_watch *watch, struct net *net)
{
	if (!IS_REACHABLE(CONFIG_IPV6))
		return;
	watch->raw = nes_raw_chain(&raw_v6_hashinfo, net);
#ifdef CONFIG_IPV6_MROUTE
	/* It is NULL after "ipv6.disable=1". */
	if (net->ipv6.devconf_all)
		watch->routers = &net->ipv6.devconf_all->mc_forwarding.counter;
#endif
}

/* For IPv4 or IPv6. A fragment's port is not known. */
static bool nes_ip_wants(struct net *net, const union nes_key *key)
{
	struct nes_host_watch watch;

	if (!(key->layers & NES_LAYER_UDP))
		return true;
	nes_watch_init(&watch, net, key);
	return READ_ONCE(*watch.routers) ||
	       nes_chain_wants(watch.raw, net, IPPROTO_UDP, key) ||
	       nes_chain_wants(watch.udp, net, ntohs(key->dst_port), key);
}

/* Is a packet socket bound to the interface and to this EtherType? */
static bool nes_packet_socket_wants(const struct net_device *netdev,
				    __be16 type)
{
	const struct packet_type *handler;

	list_for_each_entry_rcu(handler, &netdev->ptype_specific, list,
				rcu_read_lock_bh_held())
		if (handler->type == type)
			return true;
	return false;
}

/* Does a packet socket on the NIC want the frame? It parses the frame. */
bool nes_nic_wants(const struct net_device *nic, struct nes_frame *frame)
{
	nes_frame_parse(frame);
	return nes_packet_socket_wants(nic, frame->headers.key.ether_type);
}

/* The interface above @netdev for the outer tag of the frame at @data, or NULL */
static struct net_device *nes_vlan_above(struct net_device *netdev,
					 const u8 *data,
					 const union nes_key *key)
{
	return __vlan_find_dev_deep_rcu(
		netdev, get_unaligned((const __be16 *)(data + 2 * ETH_ALEN)),
		ntohs(key->vlan_tci) & VLAN_VID_MASK);
}

/* The exact answer of nes_host_wants(). It parses the frame. */
bool __nes_host_wants(const struct nes_port *port, struct nes_frame *frame)
{
	const union nes_key *key = &frame->headers.key;
	struct net_device *netdev = port->netdev;

	/* A bridge, a bond, a macvlan or the like has the rx_handler. */
	if (READ_ONCE(port->host_copy) || frame->meta.nic_wants ||
	    rcu_access_pointer(netdev->rx_handler))
		return true;
	nes_frame_parse(frame);
	if (nes_packet_socket_wants(netdev, key->ether_type))
		return true;
	if (key->layers & NES_LAYER_VLAN) {
		if (nes_vlan_above(netdev, frame->head, key))
			return true;
		if (ntohs(key->vlan_tci) & VLAN_VID_MASK)
			return false;
	}
	return nes_ip_wants(dev_net(netdev), key);
}

/*
 * A bond's port joins on the bond, which reports by its active port and again
 * after a failover. A backup port's reports would move the bond's MAC to it.
 */
struct net_device *nes_bond_or_self(struct net_device *netdev)
{
	struct net_device *master;

	while (netif_is_lag_port(netdev) &&
	       (master = netdev_master_upper_dev_get_rcu(netdev)))
		netdev = master;
	return netdev;
}

/*
 * The interface whose sockets may want a sender's data for an IP group, or NULL.
 * libvma sends for a bond or a VLAN through the NIC's link, with its own tag.
 */
static struct net_device *nes_sockets_netdev(const struct nes_port *port,
					     const u8 *data,
					     const struct nes_headers *headers)
{
	struct net_device *netdev = nes_bond_or_self(port->netdev);
	const union nes_key *key = &headers->key;

	if (headers->layout.control)
		return NULL;
	if (key->layers & NES_LAYER_IPV4 ?
		    !ipv4_is_multicast(key->dst_ip.s6_addr32[3]) :
		    !ipv6_addr_is_multicast(&key->dst_ip))
		return NULL;
	if (headers->layout.on_vlan) {
		if (headers->layout.network != VLAN_ETH_HLEN)
			return NULL;
		netdev = nes_vlan_above(netdev, data, key);
		if (!netdev || !netif_running(netdev))
			return NULL;
	}
	return nes_ip_wants(dev_net(netdev), key) ? netdev : NULL;
}

/* For a sender's multicast frame */
bool nes_sockets_want(const struct nes_port *port, const u8 *data, u32 len)
{
	struct nes_headers headers __uninitialized;
	bool wanted;

	nes_parse(data, len, &headers);
	rcu_read_lock();
	wanted = nes_sockets_netdev(port, data, &headers);
	rcu_read_unlock();
	return wanted;
}

/*
 * An input lookup would refuse one of the host's own addresses as the source. An
 * output route skips that lookup. Returns NULL unless the host is a destination.
 */
struct rtable *nes_route_to_host(struct net_device *netdev, __be32 saddr,
				 __be32 daddr, u8 protocol)
{
	struct flowi4 flow = { .daddr = daddr };
	struct rtable *route;

	if (ipv4_is_multicast(daddr)) {
		flow.flowi4_oif = netdev->ifindex;
		flow.flowi4_proto = protocol;
		flow.flowi4_flags = FLOWI_FLAG_ANYSRC;
		flow.saddr = saddr;
	}
	route = __ip_route_output_key(dev_net(netdev), &flow);
	if (IS_ERR(route) || route->rt_flags & RTCF_LOCAL)
		return route;
	ip_rt_put(route);
	return NULL;
}

/*
 * The frame enters the stack as a socket's looped multicast does: as
 * PACKET_LOOPBACK, which packet sockets and upper devices pass over.
 */
static int nes_loop_to_host(struct net_device *netdev,
			    const struct nes_frame *frame)
{
	const union nes_key *key = &frame->headers.key;
	/* A VLAN's interface gets it without the tag. */
	u32 type_at = 2 * ETH_ALEN +
		      (frame->headers.layout.on_vlan ? VLAN_HLEN : 0);
	struct dst_entry *dst = NULL;
	struct sk_buff *skb;

	if (key->layers & NES_LAYER_IPV4) {
		struct rtable *route = nes_route_to_host(
			netdev, key->src_ip.s6_addr32[3],
			key->dst_ip.s6_addr32[3], key->protocol);

		if (IS_ERR_OR_NULL(route))
			return PTR_ERR_OR_ZERO(route);
		dst = &route->dst;
	}

	skb = netdev_alloc_skb_ip_align(netdev, frame->len);
	if (!skb) {
		dst_release(dst);
		return -ENOMEM;
	}
	skb_put_data(skb, frame->head, 2 * ETH_ALEN);
	skb_put_data(skb, frame->head + type_at, frame->len - type_at);
	skb->protocol = eth_type_trans(skb, netdev);
	skb->pkt_type = PACKET_LOOPBACK;
	skb_dst_set(skb, dst);
#ifdef CONFIG_NET_CLS_ACT
	/* Rules have had it, and would get it again through an ifb. */
	skb->tc_skip_classify = 1;
#endif
	/* It counts its own drops. */
	netif_rx(skb);
	return 0;
}

void __nes_loop_back(struct nes_port *port, const void *sender, const u8 *data,
		     u32 len)
{
	struct nes_frame frame __uninitialized;
	struct net_device *netdev;

	if (nes_port_is_lo(port))
		return;
	nes_frame_from_buffer(&frame, data, len);
	frame.meta.origin = nes_port_loops_back(port, data) ?
				    (unsigned long)sender :
				    NES_FROM_HOST;
	if (nes_port_receive(port, &frame) || !(data[0] & 1))
		return;
	nes_frame_parse(&frame);
	rcu_read_lock();
	netdev = nes_sockets_netdev(port, data, &frame.headers);
	if (netdev && nes_loop_to_host(netdev, &frame))
		dev_core_stats_rx_dropped_inc(netdev);
	rcu_read_unlock();
}
