// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/module.h>
#include <rdma/rdma_netlink.h>

#include "device.h"
#include "ne020_port.h"
#include "sksq.h"

static struct rdma_link_ops nes_link_ops = {
	.type = "nes",
	.newlink = nes_newlink,
};

static int __init nes_init(void)
{
	int err;

	err = misc_register(&nes_sksq_device);
	if (err)
		return err;
	err = register_netdevice_notifier(&nes_netdev_notifier);
	if (err)
		goto err_deregister;
	err = nes_ne020_register();
	if (err)
		goto err_unregister_notifier;
	rdma_link_register(&nes_link_ops);
	return 0;

err_unregister_notifier:
	unregister_netdevice_notifier(&nes_netdev_notifier);
err_deregister:
	misc_deregister(&nes_sksq_device);
	return err;
}

/* kfree_rcu() calls no code of ours, so there is no callback to wait for. */
static void __exit nes_exit(void)
{
	rdma_link_unregister(&nes_link_ops);
	nes_ne020_unregister();
	ib_unregister_driver(RDMA_DRIVER_NES);
	unregister_netdevice_notifier(&nes_netdev_notifier);
	misc_deregister(&nes_sksq_device);
}

module_init(nes_init);
module_exit(nes_exit);

MODULE_ALIAS_RDMA_LINK("nes");
MODULE_DESCRIPTION("Raw Ethernet queue pairs and multicast acceleration");
MODULE_LICENSE("Dual BSD/GPL");
