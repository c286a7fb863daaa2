/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_NETDEV_VLAN_H
#define NES_NETDEV_VLAN_H

#include "netdev_tx.h"

bool nes_vlan_admit(const struct net_device *vlan, struct nes_netdev_tx *tx);
void nes_vlan_back_off(struct nes_netdev_tx *tx);
void nes_vlan_forget(struct nes_netdev_tx *tx);

#endif
