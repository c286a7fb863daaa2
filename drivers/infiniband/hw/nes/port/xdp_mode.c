// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * XDP mode's life. The program is attached to a base: a NIC, or a bond, which passes
 * it on to its NICs. The ports on a base and on its VLANs share the program, and the
 * last to leave the mode lets it go.
 *
 * The stack offers a frame to a NIC's port, then to its bond's, then to its VLAN's.
 * To keep that order, all ports on a base and below it receive by XDP, whatever their
 * own setting.
 *
 * A program sees neither a VLAN tag that the NIC stripped nor, on a veth, a tag or
 * checksum that the peer left to its offloads. So a base turns those offloads off.
 */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/rtnetlink.h>
#include <net/bonding.h>

#include "port/rx/source.h"
#include "port/xdp_mode.h"

#define NES_PEER_OFFLOADS                                    \
	(NETIF_F_HW_VLAN_CTAG_TX | NETIF_F_HW_VLAN_STAG_TX | \
	 NETIF_F_CSUM_MASK | NETIF_F_SCTP_CRC)

/* Twice the time of 4,096 full frames at 10 Gbit/s */
#define NES_RING_DRAIN_US 10000

/* RTNL guards these two, and the list. */
struct nes_xdp_base {
	struct list_head node;
	/* Its ports keep it, directly or through their VLANs. */
	struct net_device *netdev;
	/* The bpf_link that keeps the program attached; NULL for NES_XDP_EXTERNAL */
	struct file *link;
	/* Those whose setting is not NES_XDP_OFF */
	struct list_head ports;
	struct list_head nics;
};

struct nes_xdp_nic {
	struct list_head node;
	/* Counted */
	struct net_device *netdev;
	/* The offloads that the base turned off, here and on a veth's peer */
	netdev_features_t disabled;
	netdev_features_t peer_disabled;
};

static LIST_HEAD(nes_xdp_bases);

static void nes_xdp_watch(struct work_struct *work);
static DECLARE_DELAYED_WORK(nes_xdp_watchdog, nes_xdp_watch);

static struct net_device *nes_base_netdev(const struct nes_port *port)
{
	return is_vlan_dev(port->netdev) ?
		       vlan_dev_priv(port->netdev)->real_dev :
		       port->netdev;
}

static struct nes_xdp_base *nes_base_find(const struct net_device *netdev)
{
	struct nes_xdp_base *base;

	list_for_each_entry(base, &nes_xdp_bases, node)
		if (base->netdev == netdev)
			return base;
	return NULL;
}

/* The base whose program runs for @netdev: its own, or its bond's */
static struct nes_xdp_base *nes_base_over(struct net_device *netdev)
{
	return nes_base_find(netdev) ?:
		       nes_base_find(netdev_master_upper_dev_get(netdev));
}

static struct net_device *nes_next_nic(struct net_device *base,
				       struct list_head **iter)
{
	if (netif_is_bond_master(base))
		return netdev_lower_get_next(base, iter);
	if (!*iter)
		return NULL;
	*iter = NULL;
	return base;
}

/* A bond's ports, or else the netdev @base itself */
#define nes_for_each_nic(base, nic, iter)          \
	for ((iter) = (base)->adj_list.lower.next; \
	     ((nic) = nes_next_nic(base, &(iter)));)

/* Returns false if the driver keeps one of @offloads on. */
static bool nes_offloads_disable(struct net_device *netdev,
				 netdev_features_t offloads,
				 netdev_features_t *disabled)
{
	if (!netdev || !(netdev->features & offloads))
		return true;
	*disabled |= netdev->wanted_features & offloads;
	netdev->wanted_features &= ~offloads;
	nes_netdev_update_features(netdev);
	return !(netdev->features & offloads);
}

static void nes_offloads_restore(struct net_device *netdev,
				 netdev_features_t disabled)
{
	if (!netdev || !disabled)
		return;
	netdev->wanted_features |= disabled;
	/* A netdev that is leaving its namespace counts as registered. */
	if (netdev->reg_state == NETREG_REGISTERED)
		nes_netdev_update_features(netdev);
}

static struct nes_xdp_nic *nes_nic_get(struct nes_xdp_base *base,
				       struct net_device *netdev)
{
	struct nes_xdp_nic *nic;

	list_for_each_entry(nic, &base->nics, node)
		if (nic->netdev == netdev)
			return nic;
	nic = kzalloc(sizeof(*nic), GFP_KERNEL | __GFP_NOFAIL);
	dev_hold(netdev);
	nic->netdev = netdev;
	list_add(&nic->node, &base->nics);
	return nic;
}

static void nes_nic_restore(struct nes_xdp_nic *nic)
{
	list_del(&nic->node);
	nes_offloads_restore(nic->netdev, nic->disabled);
	nes_offloads_restore(nes_peer_of(nic->netdev), nic->peer_disabled);
	dev_put(nic->netdev);
	kfree(nic);
}

static bool nes_nic_expose_frames(struct nes_xdp_base *base,
				  struct net_device *netdev)
{
	struct nes_xdp_nic *nic = nes_nic_get(base, netdev);

	return nes_offloads_disable(netdev, NES_TAG_STRIPPING,
				    &nic->disabled) &&
	       nes_offloads_disable(nes_peer_of(netdev), NES_PEER_OFFLOADS,
				    &nic->peer_disabled);
}

/* Turn the offloads off on the base's present NICs, and restore its former ones. */
static bool nes_base_expose_frames(struct nes_xdp_base *base)
{
	struct nes_xdp_nic *nic, *next;
	struct net_device *netdev;
	struct list_head *iter;

	list_for_each_entry_safe(nic, next, &base->nics, node)
		if (nes_base_over(nic->netdev) != base)
			nes_nic_restore(nic);

	nes_for_each_nic(base->netdev, netdev, iter)
		if (!nes_nic_expose_frames(base, netdev))
			return false;
	return true;
}

static void nes_netdev_refresh(const struct net_device *netdev)
{
	struct nes_port *port;

	rcu_read_lock();
	port = nes_port_of(netdev);
	rcu_read_unlock();
	if (port)
		nes_xdp_refresh(port);
}

/*
 * XDP comes before every ingress hook. So that a lower port still gets each frame
 * first, ports enter the mode from the bottom up, and leave it from the top down.
 */
static void nes_lowers_refresh(struct net_device *base)
{
	struct net_device *lower;
	struct list_head *iter;

	netdev_for_each_lower_dev(base, lower, iter)
		nes_netdev_refresh(lower);
}

/* It is unlisted, and has no ports. */
static void nes_base_destroy(struct nes_xdp_base *base)
{
	struct nes_xdp_nic *nic, *next;

	list_for_each_entry_safe(nic, next, &base->nics, node)
		nes_nic_restore(nic);
	/* The last reference detaches the program, later and without RTNL. */
	if (base->link)
		fput(base->link);
	kfree(base);
}

/* Is the program of the bpf_link @link attached? With NULL, any program will do. */
static bool nes_has_program(const struct net_device *netdev,
			    const struct file *link)
{
	const struct bpf_xdp_entity *native = &netdev->xdp_state[XDP_MODE_DRV];

	/* A bpf_xdp_link starts with the bpf_link that its file points to. */
	if (link)
		return native->link && link->private_data == native->link;
	return native->link || native->prog;
}

static bool nes_bond_mode_suits(const struct bonding *bond)
{
	return BOND_MODE(bond) == BOND_MODE_ROUNDROBIN ||
	       BOND_MODE(bond) == BOND_MODE_ACTIVEBACKUP ||
	       BOND_MODE(bond) == BOND_MODE_XOR ||
	       BOND_MODE(bond) == BOND_MODE_8023AD;
}

/* Why the port cannot be in XDP mode even with a program; or NULL */
static const char *nes_xdp_obstacle(const struct nes_port *port)
{
	struct net_device *base = nes_base_netdev(port), *nic;
	struct list_head *iter;

	if (!net_eq(dev_net(base), dev_net(port->netdev)))
		return "the VLAN's NIC is in another network namespace, and the mode would change that NIC";
	if (netif_is_macvlan(base))
		return "a macvlan's siblings need each multicast frame too, so XDP would save nothing";
	if (netif_is_bond_master(base) &&
	    !nes_bond_mode_suits(netdev_priv(base)))
		return "a bond has no XDP in the modes broadcast, balance-tlb and balance-alb";

	nes_for_each_nic(base, nic, iter) {
		if (!list_empty(&nic->adj_list.lower))
			return "the interface is stacked, and the mode suits only a NIC, a bond of NICs, or a VLAN on either";
		if (!nic->netdev_ops->ndo_bpf)
			return "the driver has no native XDP";
		if (nic->features & ~nic->hw_features & NES_TAG_STRIPPING)
			return "the NIC always strips VLAN tags, which XDP would not see";
	}
	return NULL;
}

static const char nes_keeps_stripping[] =
	"the driver keeps VLAN stripping on, and XDP would not see the tags";

static int nes_refuse(struct netlink_ext_ack *extack, int err, const char *why)
{
	extack->_msg = why;
	return err;
}

static int nes_base_create(struct net_device *netdev, u8 mode,
			   struct file *link, struct netlink_ext_ack *extack)
{
	struct nes_xdp_base *base;

	if (!nes_has_program(netdev, NULL))
		return nes_refuse(extack, -ENOENT,
				  "the interface has no native XDP program");
	if (mode == NES_XDP_ON && !link)
		return nes_refuse(extack, -ENOENT,
				  "no link holds the interface's XDP program");
	if (!nes_has_program(netdev, link))
		return nes_refuse(
			extack, -EINVAL,
			"the file is not the interface's XDP bpf_link");

	base = kzalloc(sizeof(*base), GFP_KERNEL);
	if (!base)
		return -ENOMEM;
	base->netdev = netdev;
	base->link = link ? get_file(link) : NULL;
	INIT_LIST_HEAD(&base->ports);
	INIT_LIST_HEAD(&base->nics);
	if (!nes_base_expose_frames(base)) {
		nes_base_destroy(base);
		return nes_refuse(extack, -EOPNOTSUPP, nes_keeps_stripping);
	}
	list_add(&base->node, &nes_xdp_bases);
	return 0;
}

static bool nes_driver_is(const struct net_device *nic, const char *name)
{
	return nic->dev.parent &&
	       !strcmp(dev_driver_string(nic->dev.parent), name);
}

/*
 * While its XDP send ring is busy, bnxt withholds that channel's receive doorbell,
 * and it rings it later only for XDP_TX. Steady sends would stop the receive queue.
 */
static bool nes_nic_can_send(const struct net_device *nic)
{
	return !nes_driver_is(nic, "bnxt_en");
}

/* These put XDP frames on the stack's queues; virtio-net does if it has no others. */
static bool nes_nic_shares_queues(const struct net_device *nic)
{
	return nes_driver_is(nic, "igb") || nes_driver_is(nic, "igc") ||
	       nes_driver_is(nic, "virtio_net") ||
	       nes_driver_is(nic, "vmxnet3");
}

static void nes_xdp_refresh_sends(struct nes_port *port)
{
	const struct nes_xdp_base *base = port->xdp.base;
	bool sends = base && !nes_xdp_obstacle(port), shares = port->ops;
	struct list_head *iter;
	struct net_device *nic;

	if (sends) {
		nes_for_each_nic(base->netdev, nic, iter) {
			sends &= nes_nic_can_send(nic);
			shares |= nes_nic_shares_queues(nic);
		}
	}
	WRITE_ONCE(port->xdp.shares_queues, shares);
	/* A sender that sees this sees what nes_xdp_enter() wrote. */
	smp_store_release(&port->xdp.sends, sends);
	nes_port_rechoose_engines(port);
}

static void nes_cpu_turn_on(struct work_struct *work)
{
	this_cpu_write(nes_xdp_on_cpu, true);
}

static void nes_cpu_turn_off(struct work_struct *work)
{
	this_cpu_write(nes_xdp_on_cpu, false);
}

/* Unless softirqs are threaded, this runs between polls and waits for no task. */
static void nes_cpus_turn(bool on)
{
	struct work_struct work;
	unsigned int cpu;

	INIT_WORK_ONSTACK(&work, on ? nes_cpu_turn_on : nes_cpu_turn_off);
	for_each_online_cpu(cpu) {
		queue_work_on(cpu, system_bh_wq, &work);
		flush_work(&work);
	}
	destroy_work_on_stack(&work);
}

/*
 * A frame that XDP passes meets the ingress hook later in the same poll. If the
 * source changed between the two, the port would get it twice or not at all. RTNL
 * lets one port change at a time.
 */
static void nes_xdp_set_source(struct nes_port *port, u8 source)
{
	bool on = source != NES_XDP_UNUSED;

	if (on == (port->xdp.source != NES_XDP_UNUSED)) {
		WRITE_ONCE(port->xdp.source, source);
		return;
	}
	cpus_read_lock();
	nes_cpus_turn(!on);
	WRITE_ONCE(port->xdp.source, NES_XDP_CHANGING);
	nes_cpus_turn(on);
	WRITE_ONCE(port->xdp.source, source);
	cpus_read_unlock();
}

/*
 * Catch up with the port's settings and netdevs. A notifier may call this, so it
 * leaves all changes of netdevs to the watchdog.
 */
void nes_xdp_refresh(struct nes_port *port)
{
	const struct nes_xdp_base *base = port->xdp.base;
	u8 source = NES_XDP_UNUSED;

	ASSERT_RTNL();

	if (base && !port->xdp.stacked && list_is_singular(&base->ports) &&
	    !port->fcs && !port->hw_timestamps)
		source = NES_XDP_PLAIN;
	else if (base || (!port->gone && nes_base_over(port->netdev)))
		source = NES_XDP_GENERAL;
	nes_xdp_set_source(port, source);
	nes_xdp_refresh_sends(port);
	if (base)
		mod_delayed_work(system_power_efficient_wq, &nes_xdp_watchdog,
				 0);
}

void nes_xdp_leave(struct nes_port *port)
{
	struct nes_xdp_base *base = port->xdp.base;
	bool last;

	ASSERT_RTNL();

	if (!base)
		return;
	WRITE_ONCE(port->xdp.mode, NES_XDP_OFF);
	port->xdp.base = NULL;
	list_del(&port->xdp.node);
	last = list_empty(&base->ports);
	if (last)
		list_del(&base->node);
	nes_xdp_refresh(port);
	hlist_del_init_rcu(&port->xdp.vlan_node);
	nes_netdev_refresh(base->netdev);
	nes_lowers_refresh(base->netdev);
	/* Wait out the kfunc, and ndo_xdp_xmit(): the driver will free its queues. */
	synchronize_net();
	if (last)
		nes_base_destroy(base);
}

static void nes_xdp_enter(struct nes_port *port, struct nes_xdp_base *base,
			  u8 mode)
{
	struct nes_port_xdp *xdp = &port->xdp;

	WRITE_ONCE(xdp->mode, mode);
	xdp->base = base;
	xdp->netdev = base->netdev;
	xdp->stacked = is_vlan_dev(port->netdev) ||
		       netif_is_bond_master(port->netdev);
	list_add(&xdp->node, &base->ports);
	if (is_vlan_dev(port->netdev)) {
		const struct vlan_dev_priv *vlan = vlan_dev_priv(port->netdev);

		xdp->tag = ntohs(vlan->vlan_proto) << 16 | vlan->vlan_id;
		hlist_add_head_rcu(&xdp->vlan_node,
				   nes_vlan_bucket(base->netdev, xdp->tag));
	}
	nes_lowers_refresh(base->netdev);
	nes_netdev_refresh(base->netdev);
	nes_xdp_refresh(port);
}

/* For NES_CMD_SET_XDP. The base takes a reference to @link, unless it has one. */
int nes_xdp_set(struct nes_port *port, u8 mode, struct file *link, bool dry_run,
		struct netlink_ext_ack *extack)
{
	struct net_device *netdev = nes_base_netdev(port);
	struct nes_xdp_base *base = nes_base_over(netdev);
	const char *obstacle = nes_xdp_obstacle(port);
	int err;

	ASSERT_RTNL();

	if (mode == NES_XDP_OFF) {
		if (!dry_run)
			nes_xdp_leave(port);
		return 0;
	}
	if (port->xdp.base)
		return nes_refuse(extack, -EALREADY,
				  "the link is in XDP mode already");
	if (obstacle)
		return nes_refuse(extack, -EOPNOTSUPP, obstacle);
	if (base && base->netdev != netdev)
		return nes_refuse(
			extack, -EBUSY,
			"the NIC is a port of a bond that is in XDP mode");
	if (base && !base->link != (mode == NES_XDP_EXTERNAL))
		return nes_refuse(
			extack, -EBUSY,
			"another link on this NIC is in the other XDP mode");
	if (dry_run)
		return 0;

	err = base ? 0 : nes_base_create(netdev, mode, link, extack);
	if (!err)
		nes_xdp_enter(port, nes_base_find(netdev), mode);
	return err;
}

/* The bpf_link of a port with NES_XDP_ON, for fput(); or else NULL */
struct file *nes_xdp_get_link(const struct nes_port *port)
{
	const struct nes_xdp_base *base = port->xdp.base;

	return base && base->link ? get_file(base->link) : NULL;
}

static void nes_base_watch(struct nes_xdp_base *base)
{
	const char *fault = NULL, *why;
	struct nes_port *port, *next;
	bool last;

	if (!nes_has_program(base->netdev, base->link))
		fault = "the program was detached";
	else if (!nes_base_expose_frames(base))
		fault = nes_keeps_stripping;

	/* The base goes with its last port. */
	port = list_first_entry(&base->ports, struct nes_port, xdp.node);
	do {
		last = list_is_last(&port->xdp.node, &base->ports);
		next = list_next_entry(port, xdp.node);
		why = nes_xdp_obstacle(port) ?: fault;
		if (why) {
			netdev_info(port->netdev, "nes left XDP mode: %s\n",
				    why);
			nes_xdp_leave(port);
		}
		port = next;
	} while (!last);
}

/* It also polls: no event tells that a program was detached, which leaves ports deaf. */
static void nes_xdp_watch(struct work_struct *work)
{
	struct nes_xdp_base *base, *next;

	rtnl_lock();
	list_for_each_entry_safe(base, next, &nes_xdp_bases, node)
		nes_base_watch(base);
	if (!list_empty(&nes_xdp_bases))
		queue_delayed_work(system_power_efficient_wq, &nes_xdp_watchdog,
				   HZ);
	rtnl_unlock();
}

/* A release stops a port while it is still the bond's choice. A failover chooses first. */
static bool nes_bond_may_reset(struct net_device *master,
			       const struct net_device *nic)
{
	struct bonding *bond = netdev_priv(master);
	const struct slave *active = rtnl_dereference(bond->curr_active_slave);

	return BOND_MODE(bond) != BOND_MODE_ACTIVEBACKUP ||
	       (active && active->dev == nic);
}

/* A bond's ports come and go. */
static int nes_xdp_bond_event(struct notifier_block *block, unsigned long event,
			      void *info)
{
	struct net_device *nic = netdev_notifier_info_to_dev(info);
	struct nes_xdp_base *base;

	if ((event != NETDEV_CHANGEUPPER && event != NETDEV_CHANGELOWERSTATE) ||
	    !netif_is_bond_slave(nic))
		return NOTIFY_DONE;
	base = nes_base_find(netdev_master_upper_dev_get(nic));
	if (!base)
		return NOTIFY_DONE;

	if (event == NETDEV_CHANGEUPPER) {
		const struct netdev_notifier_changeupper_info *change = info;

		/* bond_enslave() holds no instance lock, and has yet to attach the program. */
		if (change->linking && change->upper_dev == base->netdev)
			nes_nic_expose_frames(base, nic);
	} else {
		const struct netdev_notifier_changelowerstate_info *change =
			info;
		const struct netdev_lag_lower_state_info *state =
			change->lower_state_info;

		/* Senders have stopped. Let its ring empty before a release resets it. */
		if (!state->tx_enabled && state->link_up &&
		    netif_carrier_ok(nic) &&
		    nes_bond_may_reset(base->netdev, nic)) {
			synchronize_net();
			fsleep(NES_RING_DRAIN_US);
		}
	}
	return NOTIFY_DONE;
}

static struct notifier_block nes_xdp_bond_notifier = {
	.notifier_call = nes_xdp_bond_event,
};

int nes_xdp_module_init(void)
{
	return nes_xdp_register() ?:
		       register_netdevice_notifier(&nes_xdp_bond_notifier);
}

void nes_xdp_module_exit(void)
{
	unregister_netdevice_notifier(&nes_xdp_bond_notifier);
	cancel_delayed_work_sync(&nes_xdp_watchdog);
}
