/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Inside the port: the sources that frames come from */
#ifndef NES_PORT_SOURCE_H
#define NES_PORT_SOURCE_H

#include "port/port.h"

/* Ports by ifindex, for sources that have only a netdev. Writers hold RTNL. */
extern struct hlist_head nes_ports[1024];

static inline struct hlist_head *
nes_port_bucket(const struct net_device *netdev)
{
	return &nes_ports[(u32)netdev->ifindex % ARRAY_SIZE(nes_ports)];
}

/* Under RCU, or with bottom halves off */
static __always_inline struct nes_port *
nes_port_of(const struct net_device *netdev)
{
	struct nes_port *port;

	hlist_for_each_entry_rcu(port, nes_port_bucket(netdev), node,
				 rcu_read_lock_bh_held())
		if (port->netdev == netdev)
			break;
	return port;
}

/* What tc redirects from a tunnel has none. The MAC header's offset is set. */
static inline bool nes_has_mac_header(const struct sk_buff *skb)
{
	return likely(skb_mac_offset(skb) <= -ETH_HLEN);
}

/* In place of a timestamp it has a pointer of the driver's. igc's is to the headroom. */
static inline bool nes_skb_stamp_is_drivers(const struct sk_buff *skb)
{
	return skb_shinfo(skb)->tx_flags & SKBTX_HW_TSTAMP_NETDEV;
}

/* timestamp.c */
ktime_t nes_skb_hw_time(const struct nes_port *port,
			const struct nes_frame *frame);

/* netfilter.c. The first two need bottom halves off, and the others RTNL. */
bool nes_skb_receive(struct nes_port *port, struct sk_buff *skb, u8 origin);
bool nes_looped_receive(struct nes_port *port, struct sk_buff *skb);
int nes_netfilter_hook(struct nes_port *port);
void nes_netfilter_unhook(struct nes_port *port);
int nes_lo_hook(struct nes_port *port);
void nes_lo_unhook(struct nes_port *port);

/* ifb.c, which is built only with CONFIG_IFB */
extern struct notifier_block nes_ifb_notifier;

/* xdp.c, which is built only with CONFIG_INFINIBAND_NES_XDP */
#define NES_TAG_STRIPPING (NETIF_F_HW_VLAN_CTAG_RX | NETIF_F_HW_VLAN_STAG_RX)

struct xdp_md;
int bpf_nes_xdp_receive(struct xdp_md *ctx);
int nes_xdp_register(void);

/* The VLANs' ports that are in XDP mode, by NIC or bond and tag. Writers hold RTNL. */
extern struct hlist_head nes_xdp_vlans[1024];

static inline struct hlist_head *nes_vlan_bucket(const struct net_device *base,
						 u32 tag)
{
	return &nes_xdp_vlans[((u32)base->ifindex * 64 + tag) %
			      ARRAY_SIZE(nes_xdp_vlans)];
}

#endif
