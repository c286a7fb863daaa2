// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The netfilter sources. The ingress hook can take a frame, and unlike an
 * rx_handler it shares an interface with bridges, bonds and macvlans.
 *
 * A socket's multicast is delivered at the egress hook, where it has its MAC
 * header and its fragments, whether or not the group is joined. The copy that the
 * stack loops back passes the ingress hook only so that a flow can take it.
 */
#include <net/ip.h>
#include <net/ipv6.h>

#include "port/filter.h"
#include "port/host.h"
#include "port/rx/source.h"

struct hlist_head nes_ports[];
DEFINE_PER_CPU(bool, nes_xdp_on_cpu);

/* Offer a frame from nes_frame_from_skb(). Returns true if the host must not get it. */
static __always_inline bool nes_skb_offer(struct nes_port *port,
					  struct nes_frame *frame, u8 origin)
{
	frame->meta.origin = origin;
	if (origin == NES_FROM_WIRE && unlikely(READ_ONCE(port->fcs)))
		nes_frame_strip_fcs(frame);
	if (origin == NES_FROM_WIRE && unlikely(READ_ONCE(port->hw_timestamps)))
		frame->meta.time = nes_skb_hw_time(port, frame);
	return nes_port_receive(port, frame);
}

/* The same for an skb that has an Ethernet header, and may be shared */
bool nes_skb_receive(struct nes_port *port, struct sk_buff *skb, u8 origin)
{
	struct nes_frame frame __uninitialized;

	return nes_bloom_passes(&port->bloom, skb_mac_header(skb)) &&
	       nes_frame_from_skb(&frame, skb) &&
	       nes_skb_offer(port, &frame, origin);
}

/* The MAC of an IP packet's group. Returns false if it has no group. */
static bool nes_group_mac(struct sk_buff *skb, u8 *mac)
{
	if (skb->protocol == htons(ETH_P_IP) &&
	    pskb_may_pull(skb, sizeof(struct iphdr)) &&
	    ipv4_is_multicast(ip_hdr(skb)->daddr)) {
		ip_eth_mc_map(ip_hdr(skb)->daddr, (char *)mac);
		return true;
	}
	if (skb->protocol == htons(ETH_P_IPV6) &&
	    pskb_may_pull(skb, sizeof(struct ipv6hdr)) &&
	    ipv6_addr_is_multicast(&ipv6_hdr(skb)->daddr)) {
		ipv6_eth_mc_map(&ipv6_hdr(skb)->daddr, (char *)mac);
		return true;
	}
	return false;
}

/* Write an Ethernet header before the skb's data. */
static bool nes_skb_address(struct sk_buff *skb, const u8 *mac)
{
	if (skb_cow_head(skb, ETH_HLEN))
		return false;
	skb_set_mac_header(skb, -ETH_HLEN);
	skb_reset_mac_len(skb);
	memcpy(eth_hdr(skb)->h_dest, mac, ETH_ALEN);
	memcpy(eth_hdr(skb)->h_source, skb->dev->dev_addr, ETH_ALEN);
	eth_hdr(skb)->h_proto = skb->protocol;
	return true;
}

/* Such multicast is looped back, and never transmitted. */
static bool nes_stays_on_host(const struct sk_buff *skb)
{
	if (skb->protocol == htons(ETH_P_IP))
		return !ip_hdr(skb)->ttl;
	return !ipv6_hdr(skb)->hop_limit ||
	       IPV6_ADDR_MC_SCOPE(&ipv6_hdr(skb)->daddr) <=
		       IPV6_ADDR_SCOPE_NODELOCAL;
}

/*
 * As nes_skb_receive(), for PACKET_LOOPBACK. The stack's looped copy has no MAC
 * header, and for IPv4 is not fragmented.
 */
noinline bool nes_looped_receive(struct nes_port *port, struct sk_buff *skb)
{
	u8 origin = NES_FROM_SECOND_LOOK;
	/* The Bloom filter reads eight bytes. */
	u8 mac[sizeof(u64)] = {};

	/* With a MAC header it is a sender's, from nes_loop_to_host(). */
	if (skb_mac_offset(skb) || skb_shared(skb))
		return false;
	if (!nes_group_mac(skb, mac))
		eth_broadcast_addr(mac);
	else if (nes_stays_on_host(skb))
		origin = NES_FROM_SOCKET;
	if (origin != NES_FROM_SOCKET && !skb_is_gso(skb) &&
	    skb->len > READ_ONCE(skb->dev->mtu))
		return false;
	return nes_bloom_passes(&port->bloom, mac) &&
	       nes_skb_address(skb, mac) && nes_skb_receive(port, skb, origin);
}

/* Put the stripped tag back in place for the time of the call, which saves a copy. */
static bool nes_ingress_offer_tagged(struct nes_port *port,
				     struct nes_frame *frame)
{
	u8 *head = skb_mac_header(frame->skb) - VLAN_HLEN;
	u8 saved[VLAN_HLEN + 2 * ETH_ALEN];
	bool taken;

	memcpy(saved, head, sizeof(saved));
	nes_frame_put_tag(frame, head, saved + VLAN_HLEN);
	frame->head = head;
	frame->head_len = frame->len;
	taken = nes_skb_offer(port, frame, NES_FROM_WIRE);
	memcpy(head, saved, sizeof(saved));
	return taken;
}

/* noinline keeps the frame's view off the stack of the no-match path. */
static noinline bool nes_ingress_deliver(struct nes_port *port,
					 struct sk_buff *skb)
{
	struct nes_frame frame __uninitialized;

	__nes_frame_from_skb(&frame, skb);
	if (skb_vlan_tag_present(skb) || unlikely(skb_is_nonlinear(skb))) {
		if (!skb_is_nonlinear(skb) && !frame.meta.needs_segmenting &&
		    !skb_cloned(skb) && !skb_shared(skb) &&
		    skb->mac_header >= VLAN_HLEN &&
		    !nes_skb_stamp_is_drivers(skb))
			return nes_ingress_offer_tagged(port, &frame);
		if (!nes_frame_gather_head(&frame))
			return false;
	}
	return nes_skb_offer(port, &frame, NES_FROM_WIRE);
}

static unsigned int nes_ingress(void *priv, struct sk_buff *skb,
				const struct nf_hook_state *state)
{
	struct nes_port *port = priv;

	if (unlikely(!skb_mac_header_was_set(skb)))
		return NF_ACCEPT;
	if (unlikely(skb->pkt_type == PACKET_LOOPBACK)) {
		if (!nes_looped_receive(port, skb))
			return NF_ACCEPT;
		consume_skb(skb);
		return NF_STOLEN;
	}
	/* Eight bytes are readable: skb_shared_info follows the shortest frame. */
	if (nes_bloom_passes(&port->bloom, skb_mac_header(skb)) &&
	    nes_has_mac_header(skb) && !nes_xdp_is_on(port) &&
	    nes_ingress_deliver(port, skb)) {
		/* A budget lets the skb join the per-CPU cache that NAPI allocates from. */
		napi_consume_skb(skb, 1);
		return NF_STOLEN;
	}
	if (unlikely(nes_skb_may_be_query(skb)))
		nes_join_hear_skb(port, skb);
	return NF_ACCEPT;
}

/*
 * Does the host's frame reach this interface's own receivers? As between sockets,
 * it does not if IP_MULTICAST_LOOP is off, or if it comes from an upper device.
 */
static bool nes_egress_loops(struct sk_buff *skb)
{
	struct sock *sk = skb->sk;

	if (!(skb->data[0] & 1))
		return false;
	if (sk && sk->sk_family == AF_PACKET)
		return !dev_recursion_level();
	if (!skb_dst(skb) || skb_dst(skb)->dev != skb->dev)
		return false;
	return !sk || !sk_fullsock(sk) ||
	       (sk->sk_family != AF_INET && sk->sk_family != AF_INET6) ||
	       !memchr_inv(skb->data, 0xff, ETH_ALEN) || sk_mc_loop(sk);
}

static unsigned int nes_egress(void *priv, struct sk_buff *skb,
			       const struct nf_hook_state *state)
{
	struct nes_port *port = priv;
	struct sock *sk = skb->sk;
	bool loops;

	if (skb_headlen(skb) < ETH_HLEN)
		return NF_ACCEPT;
	loops = nes_egress_loops(skb);
	if (!loops && !READ_ONCE(port->sniffers))
		return NF_ACCEPT;
	/* A sender's frame on its way to the qdisc has been looped back already. */
	if (sk && sk_fullsock(sk) && READ_ONCE(sk->sk_user_data) == port)
		return NF_ACCEPT;

	skb_reset_mac_header(skb);
	/* PACKET_QDISC_BYPASS comes here with bottom halves on. */
	local_bh_disable();
	nes_skb_receive(port, skb, loops ? NES_FROM_SOCKET : NES_FROM_HOST);
	local_bh_enable();
	return NF_ACCEPT;
}

/*
 * On the loopback interface the stack sends with a zero MAC, and receives only
 * IPv4 packets that carry a route. This hook supplies what each side lacks.
 */
static unsigned int nes_lo_ingress(void *priv, struct sk_buff *skb,
				   const struct nf_hook_state *state)
{
	struct rtable *route;
	u8 mac[ETH_ALEN];

	if (skb_vlan_tag_present(skb) || skb_shared(skb) ||
	    !skb_mac_header_was_set(skb) || !nes_has_mac_header(skb))
		return NF_ACCEPT;

	if (skb_dst(skb)) {
		if (is_zero_ether_addr(eth_hdr(skb)->h_dest) &&
		    nes_group_mac(skb, mac))
			nes_skb_address(skb, mac);
	} else if (skb->protocol == htons(ETH_P_IP) &&
		   pskb_may_pull(skb, sizeof(struct iphdr))) {
		route = nes_route_to_host(skb->dev, ip_hdr(skb)->saddr,
					  ip_hdr(skb)->daddr,
					  ip_hdr(skb)->protocol);
		if (!IS_ERR_OR_NULL(route))
			skb_dst_set(skb, &route->dst);
	}
	return NF_ACCEPT;
}

static int nes_hook_add(struct nes_port *port, struct nf_hook_ops *hook,
			nf_hookfn *function, unsigned int point, int priority)
{
	int err;

	if (hook->dev)
		return 0;
	*hook = (struct nf_hook_ops){
		.hook = function,
		.dev = port->netdev,
		.priv = port,
		.pf = NFPROTO_NETDEV,
		.hooknum = point,
		.priority = priority,
	};
	err = nf_register_net_hook(dev_net(port->netdev), hook);
	if (err)
		hook->dev = NULL;
	return err;
}

static void nes_hook_del(struct nf_hook_ops *hook)
{
	if (hook->dev)
		nf_unregister_net_hook(dev_net(hook->dev), hook);
	hook->dev = NULL;
}

/* They come after the administrator's own chains. On lo every frame arrives again. */
int nes_netfilter_hook(struct nes_port *port)
{
	int err = nes_hook_add(port, &port->ingress, nes_ingress,
			       NF_NETDEV_INGRESS, INT_MAX);

	if (err || nes_port_is_lo(port))
		return err;
	return nes_hook_add(port, &port->egress, nes_egress, NF_NETDEV_EGRESS,
			    INT_MAX);
}

void nes_netfilter_unhook(struct nes_port *port)
{
	nes_hook_del(&port->egress);
	nes_hook_del(&port->ingress);
}

/* These do nothing on any other interface. */
int nes_lo_hook(struct nes_port *port)
{
	if (!nes_port_is_lo(port))
		return 0;
	return nes_hook_add(port, &port->lo_ingress, nes_lo_ingress,
			    NF_NETDEV_INGRESS, INT_MAX - 1);
}

void nes_lo_unhook(struct nes_port *port)
{
	nes_hook_del(&port->lo_ingress);
}
