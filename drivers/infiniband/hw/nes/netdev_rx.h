/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_NETDEV_RX_H
#define NES_NETDEV_RX_H

#include "port.h"

/* Under RTNL */
int nes_netdev_hook(struct nes_port *port);
void nes_netdev_unhook(struct nes_port *port);
void nes_netdev_tap(struct nes_port *port);
void nes_netdev_untap(struct nes_port *port);

void nes_netdev_show_taps(struct sk_buff *skb);

#endif
