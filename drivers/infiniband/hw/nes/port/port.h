/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The port boundary. A port is one net_device, with the sources that its frames
 * come from and the engines that they leave by. It knows no QP, device or
 * steering table, and calls up in two places only: nes_port.receive when a frame
 * came, and a sender's wake function when sends are done or can go on.
 */
#ifndef NES_PORT_PORT_H
#define NES_PORT_PORT_H

#include <linux/etherdevice.h>
#include <linux/if_macvlan.h>
#include <linux/netfilter.h>
#include <rdma/nes-netlink.h>

#include "counters.h"
#include "frame/frame.h"
#include "frame/group.h"
#include "port/bloom.h"
#include "port/tx/retry.h"

struct nes_txq;
struct nes_engine;
struct nes_port;
struct nes_rq;
struct nes_sender;
struct nes_xdp_base;

enum nes_filter_need {
	NES_FILTER_MAC = BIT(0),
	NES_FILTER_VLAN = BIT(1),
	NES_FILTER_ALLMULTI = BIT(2),
	NES_FILTER_PROMISC = BIT(3),
	/* Outgoing frames too, for a sniffer */
	NES_FILTER_OUTGOING = BIT(4),
};

/* What one rule needs opened on the netdev, so that its frames arrive at all */
struct nes_filter {
	u8 needs;
	u8 mac[ETH_ALEN];
	u16 vid;
	/* For an attach: its group, and the sender whose card queue may take it */
	const struct nes_group *group;
	struct nes_sender *sender;
	/* NES_ATTACH_SHARE: a card's queue must copy its frames to the netdev. */
	bool shares;

	/* The rest is the port's. This is set for an IP group. */
	struct nes_join *join;
	/* These are guarded by RTNL. */
	struct list_head node;
	/* The needs for which it holds a reference */
	u8 held;
	/* The card steers its group to an IMA queue. */
	bool offloaded;
	/* That queue is the sender's own, for direct receive. */
	bool direct;
};

/* For a port with hardware of its own. These may sleep, and cannot fail. */
struct nes_port_ops {
	/* For sysfs's board_id */
	const char *board;
	/* For the senders that have a "hw" */
	const struct nes_engine *engine;
	/* May set sender->hw. */
	void (*attach)(struct nes_sender *sender);
	/* These three are called only if it did. */
	void (*detach)(struct nes_sender *sender);
	void (*drain)(struct nes_sender *sender);
	void (*stop)(struct nes_sender *sender);
	/*
	 * May give the sender's card the buffers of its QP's new receive queue.
	 * @attach_lock is held throughout each attach.
	 */
	void (*offer_rq)(struct nes_sender *sender, struct nes_rq *rq,
			 struct mutex *attach_lock);
	/* Under RTNL, once for each rule, while the netdev's filter is open */
	void (*open_filter)(struct nes_port *port, struct nes_filter *filter);
	void (*close_filter)(struct nes_port *port, struct nes_filter *filter);
	/* Under RTNL, when a setting has changed */
	void (*refresh_filters)(struct nes_port *port);
};

/* How a card's driver gets a link for each of its ports */
struct nes_card_client {
	int (*add)(struct device *parent, struct net_device *netdev,
		   const struct nes_port_ops *ops, void *ops_data);
	void (*remove)(const void *ops_data);
};

/* How a port gets frames from the XDP kfunc */
enum nes_xdp_source {
	NES_XDP_UNUSED,
	/* From or to NES_XDP_UNUSED. Each CPU goes by its nes_xdp_on_cpu. */
	NES_XDP_CHANGING,
	/* It is the only one on a NIC, and needs neither an FCS removed nor a timestamp. */
	NES_XDP_PLAIN,
	NES_XDP_GENERAL,
};

/* xdp_mode.c writes these, under RTNL. */
struct nes_port_xdp {
	/* The setting: an enum nes_xdp_mode */
	u8 mode;
	/* enum nes_xdp_source */
	u8 source;
	/* Its drivers may be given XDP frames, and put them on the stack's queues. */
	bool sends;
	bool shares_queues;
	/* It is on a VLAN or a bond. This and the next two never change once set. */
	bool stacked;
	/* For a VLAN, its protocol << 16 | its id; otherwise 0 */
	u32 tag;
	/* The NIC or bond that has the program. The port's netdev keeps it. */
	struct net_device *netdev;
	/* In nes_xdp_vlans; read under RCU */
	struct hlist_node vlan_node;
	/* While the setting is not NES_XDP_OFF */
	struct nes_xdp_base *base;
	struct list_head node;
};

/* The port's IP groups. The arrays are for IPv4 and IPv6. */
struct nes_joins {
	/* Guards the list, and is taken outside RTNL */
	struct mutex lock;
	struct list_head list;
	/* Written under RTNL: where to join, and that interface's IP state */
	int ifindex;
	const void *ip_state[2];
	/* Moves on when the state is replaced, which also sets "stale" */
	u32 epoch[2];
	int stale;
};

/* Bounds the frames that a port's senders together have in qdiscs: tx/window.c */
struct nes_window {
	/* Guards the rest. Bottom halves are off. */
	spinlock_t lock;
	/* The senders that may have frames in flight, and their number */
	struct list_head senders;
	u32 count;
	/* In frames. Between measurements, "used" only grows. */
	u32 size;
	u32 used;
	/* In jiffies: the last measurement, and the last that was not blocked */
	unsigned long measured;
	unsigned long moving;
};

struct nes_port {
	/* In nes_ports; read under RCU */
	struct hlist_node node;
	/* Counted, and the same for the port's whole life */
	struct net_device *netdev;
	/* The netdev's namespace until it is gone. Compared, never dereferenced. */
	const struct net *net;
	const struct nes_port_ops *ops;
	void *ops_data;
	/*
	 * Upcall: a frame came. It runs with bottom halves off, under RCU, and
	 * returns true if the host is not to get the frame.
	 */
	bool (*receive)(void *owner, struct nes_frame *frame);
	void *owner;

	/* The settings, which nes_port_set() writes. host_copy is an enum nes_host_copy. */
	u8 host_copy;
	u8 hw_timestamps;
	u8 qdisc;
	u8 direct_receive;

	/* These are written under RTNL. */
	/* The netdev is being unregistered or moved: do not use it. */
	bool gone;
	bool active;
	/* It transmits through lower devices. */
	bool stacked;
	/* Received frames end with their FCS. */
	bool fcs;
	u8 mac[ETH_ALEN];
	/* Even; moves on whenever senders should choose their engines again */
	u32 tx_epoch;
	struct list_head filters;
	unsigned int sniffers;
	unsigned int allmulti_users;
	unsigned int promisc_users;
	/* Each is registered while its netdev is set. */
	struct nf_hook_ops ingress;
	struct nf_hook_ops egress;
	struct nf_hook_ops lo_ingress;
	struct nes_port_xdp xdp;

	struct nes_joins joins;
	/* Renews filters and joins, which a notifier cannot do */
	struct work_struct renew_work;

	/* The most rules that one frame can match; written by the rules' owner */
	u32 fanout;
	/* One for each of the netdev's transmit queues */
	struct nes_txq *txqs;
	struct nes_bloom bloom;
	struct nes_window window ____cacheline_aligned_in_smp;
	struct nes_retry_set retries ____cacheline_aligned_in_smp;
	/* For paced queues, which must not lengthen stalled senders' backoff */
	struct nes_retry_set pacing ____cacheline_aligned_in_smp;
};

/*
 * An RCU read-side section where bottom halves are off. That alone holds up grace
 * periods, so only lockdep needs more.
 */
static __always_inline void nes_rcu_enter_bh(void)
{
	if (IS_ENABLED(CONFIG_PROVE_RCU))
		rcu_read_lock();
}

static __always_inline void nes_rcu_leave_bh(void)
{
	if (IS_ENABLED(CONFIG_PROVE_RCU))
		rcu_read_unlock();
}

static __always_inline bool nes_port_receive(const struct nes_port *port,
					     struct nes_frame *frame)
{
	return port->receive(port->owner, frame);
}

static inline bool nes_port_has_rules(const struct nes_port *port)
{
	return !list_empty(&port->filters);
}

/* Every frame that is sent on it arrives again, so none is looped back. */
static inline bool nes_port_is_lo(const struct nes_port *port)
{
	return port->netdev->flags & IFF_LOOPBACK;
}

DECLARE_PER_CPU(bool, nes_xdp_on_cpu);

/*
 * Do frames from the wire come by XDP, and not by the ingress hook? A CPU's answer
 * changes only in a bottom half of its own.
 */
static inline bool nes_xdp_is_on(const struct nes_port *port)
{
	u8 source;

	if (!IS_ENABLED(CONFIG_INFINIBAND_NES_XDP))
		return false;
	source = READ_ONCE(port->xdp.source);
	if (unlikely(source == NES_XDP_CHANGING))
		return this_cpu_read(nes_xdp_on_cpu);
	return source > NES_XDP_CHANGING;
}

/* Under RTNL */
static inline void nes_port_rechoose_engines(struct nes_port *port)
{
	/* A sender that sees the new epoch sees the change that caused it. */
	smp_store_release(&port->tx_epoch, (port->tx_epoch + 2) & S32_MAX);
}

/* Does a sender's frame for @mac reach the port's own rules, past the sniffers? */
static inline bool nes_port_loops_back(const struct nes_port *port,
				       const u8 *mac)
{
	const struct macvlan_dev *macvlan = netdev_priv(port->netdev);

	if (is_multicast_ether_addr(mac))
		return true;
	/* In bridge mode a macvlan receives such a frame again by itself. */
	return ether_addr_equal_unaligned(mac, port->mac) &&
	       !(netif_is_macvlan(port->netdev) &&
		 READ_ONCE(macvlan->mode) == MACVLAN_MODE_BRIDGE);
}

enum nes_port_change {
	NES_PORT_STATE = BIT(0),
	NES_PORT_MAC = BIT(1),
};

/* port.c */
int nes_port_module_init(void);
void nes_port_module_exit(void);
int nes_port_init(struct nes_port *port, struct net_device *netdev,
		  const struct nes_port_ops *ops, void *ops_data);
void nes_port_release(struct nes_port *port);
u32 nes_port_speed(struct nes_port *port);
void nes_port_set(struct nes_port *port, u8 *setting, u8 value);
/* These four need RTNL. */
int nes_port_start(struct nes_port *port);
unsigned int nes_port_refresh(struct nes_port *port);
void nes_port_refresh_features(struct nes_port *port);
void nes_port_shut(struct nes_port *port);

/* filter.c */
int nes_port_add_filter(struct nes_port *port, struct nes_filter *filter,
			const struct nes_filter *sibling);
void nes_port_del_filter(struct nes_port *port, struct nes_filter *filter);

/* rx/busy_poll.c */
#define NES_BUSY_POLL_NAPIS 16
/* In a frame's napi_id: the other bits are the index of a receive queue. */
#define NES_NAPI_OF_QUEUE BIT(31)
u32 nes_port_napi_ids(const struct nes_port *port, u32 hint,
		      u32 ids[NES_BUSY_POLL_NAPIS]);
void nes_napi_poll(u32 napi_id);

/* The most sends that a sender holds at once. A power of two below 64. */
#define NES_SEND_WINDOW 32

/* A send request that has passed its checks. User space can still write it. */
struct nes_send {
	const struct nes_span *spans;
	/* The sum of the spans' lengths */
	u32 len;
	u16 count;
	/* Fill in the IP, TCP and UDP checksums. */
	bool checksum;
	/* It fits the MTU only if it has a VLAN tag. */
	bool needs_tag;
};

/* The outcome of nes_sender_send() */
struct nes_progress {
	/* How many of the offered sends it took. Offer the others again. */
	u8 taken;
	/* How many of the oldest that it held are sent or dropped, and counted */
	u8 done;
	/* The first send that it did not take lacks the tag that it needs. */
	bool too_long;
	/* It cannot go on now, and will call the wake function. */
	bool waiting;
} __aligned(4);

/* A sender transmits the frames of one send queue, in order. */
struct nes_sender_attr {
	/* Distinct among the port's senders; spreads them over the NIC's queues */
	u32 id;
	/* It will never be given a frame. */
	bool unused;
	struct nes_counters *counters;
	/*
	 * Upcall: call nes_sender_send() again. It runs in a softirq, under RCU,
	 * and may still run for a grace period after nes_sender_destroy().
	 */
	void (*wake)(void *owner);
	void *owner;
};

/* sender.c. The owner serialises the next two, with bottom halves off. */
struct nes_progress nes_sender_send(struct nes_sender *sender,
				    const struct nes_send *sends, u32 count);
void nes_sender_wake_soon(struct nes_sender *sender);
/* These may sleep. */
struct nes_sender *nes_sender_create(struct nes_port *port,
				     const struct nes_sender_attr *attr);
void nes_sender_destroy(struct nes_sender *sender);
void nes_sender_drain(struct nes_sender *sender);
void nes_sender_stop(struct nes_sender *sender);
const char *nes_sender_path(const struct nes_sender *sender);
u32 nes_sender_offloaded_groups(const struct nes_sender *sender);

#endif
