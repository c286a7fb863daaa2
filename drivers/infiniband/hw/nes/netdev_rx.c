// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Where frames come from. Netfilter's ingress hook can take a frame, and unlike
 * an rx_handler it shares an interface with bridges, bonds and macvlans. It is
 * there only while a rule is, and the tap only while a sniffer is.
 */
#include "device.h"
#include "netdev_rx.h"
#include "receive.h"

/* The port whose own frame this CPU is showing to the taps */
static DEFINE_PER_CPU(const struct net_device *, nes_showing);

/* Apart, so that other people's frames do not pay for its registers */
static noinline unsigned int nes_netdev_take(struct nes_table *table,
					     struct sk_buff *skb)
{
	if (!nes_receive_screened(table, skb))
		return NF_ACCEPT;
	/* A budget lets the skb join the per-CPU cache that sends draw on. */
	napi_consume_skb(skb, 1);
	return NF_STOLEN;
}

static unsigned int nes_netdev_ingress(void *priv, struct sk_buff *skb,
				       const struct nf_hook_state *state)
{
	struct nes_dev *dev = container_of(priv, struct nes_dev, port);

	if (!nes_receive_screen(&dev->table, skb))
		return NF_ACCEPT;
	return nes_netdev_take(&dev->table, skb);
}

int nes_netdev_hook(struct nes_port *port)
{
	port->hook.hook = nes_netdev_ingress;
	port->hook.dev = port->netdev;
	port->hook.priv = port;
	port->hook.pf = NFPROTO_NETDEV;
	port->hook.hooknum = NF_NETDEV_INGRESS;
	/* After the administrator's own ingress rules */
	port->hook.priority = INT_MAX;
	return nf_register_net_hook(dev_net(port->netdev), &port->hook);
}

void nes_netdev_unhook(struct nes_port *port)
{
	nf_unregister_net_hook(dev_net(port->netdev), &port->hook);
}

static int nes_netdev_tapped(struct sk_buff *skb, struct net_device *netdev,
			     struct packet_type *tap, struct net_device *orig)
{
	struct nes_dev *dev = container_of(tap, struct nes_dev, port.tap);

	/* The sniffers have had the other frames from the hook or the sender. */
	if (skb->pkt_type == PACKET_OUTGOING &&
	    __this_cpu_read(nes_showing) != netdev)
		nes_receive_outgoing(&dev->table, skb);
	consume_skb(skb);
	return NET_RX_SUCCESS;
}

void nes_netdev_tap(struct nes_port *port)
{
	port->tap.type = htons(ETH_P_ALL);
	port->tap.dev = port->netdev;
	port->tap.func = nes_netdev_tapped;
	dev_add_pack(&port->tap);
}

void nes_netdev_untap(struct nes_port *port)
{
	dev_remove_pack(&port->tap);
}

/* Let tcpdump see a frame of ours. Bottom halves are off. */
void nes_netdev_show_taps(struct sk_buff *skb)
{
	__this_cpu_write(nes_showing, skb->dev);
	dev_queue_xmit_nit(skb, skb->dev);
	__this_cpu_write(nes_showing, NULL);
}
