// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A port's hold on its netdev: its state, its filters and its receive hooks */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>

#include "filter.h"
#include "netdev_rx.h"
#include "port.h"

void nes_port_init(struct nes_port *port, struct net_device *netdev,
		   const struct nes_port_ops *ops, void *ops_data)
{
	dev_hold(netdev);
	port->netdev = netdev;
	port->ops = ops;
	port->ops_data = ops_data;
	INIT_LIST_HEAD(&port->filters);
}

/*
 * In Mb/s; 0 if unknown. Not for a netdev notifier: later kernels run those
 * under the netdev's own lock, which ethtool takes.
 */
u32 nes_port_speed(struct nes_port *port)
{
	struct ethtool_link_ksettings settings;
	bool known;

	rtnl_lock();
	known = port->active &&
		!__ethtool_get_link_ksettings(port->netdev, &settings) &&
		settings.base.speed != (u32)SPEED_UNKNOWN;
	rtnl_unlock();
	return known ? settings.base.speed : 0;
}

/* Catch up with the netdev. Returns what changed, as enum nes_port_change. */
unsigned int nes_port_refresh(struct nes_port *port)
{
	struct net_device *netdev = port->netdev;
	bool active = netif_running(netdev) && netif_carrier_ok(netdev);
	struct nes_filter *filter;
	unsigned int changes = 0;

	ASSERT_RTNL();

	if (active != port->active)
		changes |= NES_PORT_STATE;
	if (!ether_addr_equal_unaligned(port->mac, netdev->dev_addr))
		changes |= NES_PORT_MAC;

	port->net = dev_net(netdev);
	WRITE_ONCE(port->active, active);
	memcpy(port->mac, netdev->dev_addr, ETH_ALEN);

	list_for_each_entry(filter, &port->filters, node)
		nes_filter_renew(filter, netdev);
	return changes;
}

static int nes_port_open(struct nes_port *port, struct nes_filter *filter)
{
	bool first = list_empty(&port->filters);
	int err;

	if (port->gone)
		return -ENODEV;

	/* The hook comes first: the answer to a join may be immediate. */
	if (first) {
		err = nes_netdev_hook(port);
		if (err)
			return err;
	}
	err = nes_filter_open(filter, port->netdev);
	if (err) {
		if (first)
			nes_netdev_unhook(port);
		return err;
	}

	if (filter->needs & NES_FILTER_OUTGOING && !port->sniffers++)
		nes_netdev_tap(port);
	list_add(&filter->node, &port->filters);
	if (port->ops->open_filter)
		port->ops->open_filter(port, filter);
	return 0;
}

static void nes_port_close(struct nes_port *port, struct nes_filter *filter)
{
	if (port->ops->close_filter)
		port->ops->close_filter(port, filter);
	list_del(&filter->node);
	if (filter->needs & NES_FILTER_OUTGOING && !--port->sniffers)
		nes_netdev_untap(port);
	nes_filter_close(filter, port->netdev);
	if (list_empty(&port->filters))
		nes_netdev_unhook(port);
}

int nes_port_add_filter(struct nes_port *port, struct nes_filter *filter)
{
	int err;

	rtnl_lock();
	err = nes_port_open(port, filter);
	rtnl_unlock();
	return err;
}

void nes_port_del_filter(struct nes_port *port, struct nes_filter *filter)
{
	rtnl_lock();
	if (!port->gone)
		nes_port_close(port, filter);
	rtnl_unlock();
}

/*
 * Leave the netdev as we found it. This cannot wait for the device's removal:
 * a netdev that changes namespace must be unhooked in the old one.
 */
void nes_port_shut(struct nes_port *port)
{
	struct nes_filter *filter, *next;

	ASSERT_RTNL();

	WRITE_ONCE(port->gone, true);
	WRITE_ONCE(port->active, false);
	list_for_each_entry_safe(filter, next, &port->filters, node)
		nes_port_close(port, filter);
}

/* No filter is left; wait for the frames that were inside the hook. */
void nes_port_release(struct nes_port *port)
{
	synchronize_net();
	dev_put(port->netdev);
}
