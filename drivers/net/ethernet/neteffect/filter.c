// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The receive filter. The ports share its multicast entries, but as in the
 * vendor's driver each entry serves one port. An entry never moves, so changing
 * one group drops no frame of another.
 */
#include <linux/etherdevice.h>

#include "ne020.h"

static void ne020_filter_write(struct ne020 *ne, unsigned int entry,
			       u64 address, u32 nics)
{
	ne020_xwrite(ne, NE020_X_FILTER_LO(entry), lower_32_bits(address));
	ne020_xwrite(ne, NE020_X_FILTER_HI(entry),
		     NE020_FILTER_VALID | FIELD_PREP(NE020_FILTER_NICS, nics) |
			     upper_32_bits(address));
}

static u8 ne020_entry_nics(const struct ne020_entry *entry)
{
	u8 nics = entry->ima.nics;

	if (entry->listed > entry->ima.references &&
	    (!nics || entry->ima.direct))
		nics |= BIT(entry->function);
	return nics;
}

/* Tell the card if the set of NICs that get the entry's frames has changed. */
static void ne020_entry_sync(struct ne020 *ne, struct ne020_entry *entry)
{
	unsigned int index = NE020_UNICAST_ENTRIES +
			     (entry - ne->chip->entries);
	u8 nics = ne020_entry_nics(entry);

	if (nics == entry->written && !entry->deferred)
		return;
	entry->written = nics;
	entry->deferred = false;
	if (nics)
		ne020_filter_write(ne, index, entry->address, nics);
	else
		ne020_xwrite(ne, NE020_X_FILTER_HI(index), 0);
}

/* A stopped function may be in reset, so its writes wait for ne020_filter_start(). */
static void ne020_entry_sync_or_defer(struct ne020 *ne,
				      struct ne020_entry *entry)
{
	lockdep_assert_held(&ne->chip->lock);

	if (ne->started) {
		ne020_entry_sync(ne, entry);
	} else {
		entry->written = ne020_entry_nics(entry);
		entry->deferred = true;
	}
}

/* Find the port's entry for @address, or claim a free one. NULL if none is. */
static struct ne020_entry *ne020_entry_get(struct ne020 *ne, u64 address)
{
	struct ne020_entry *entries = ne->chip->entries, *entry, *spare = NULL;

	lockdep_assert_held(&ne->chip->filter_lock);

	for (entry = entries; entry < entries + NE020_GROUP_ENTRIES; entry++) {
		if (!entry->written)
			spare = spare ?: entry;
		else if (entry->address == address &&
			 entry->function == ne->function)
			return entry;
	}
	if (spare) {
		WRITE_ONCE(spare->address, address);
		WRITE_ONCE(spare->function, ne->function);
	}
	return spare;
}

static void ne020_filter_enable(struct ne020 *ne, u32 index, bool on)
{
	u32 bit = BIT(ne->function);

	ne020_xmodify(ne, index, bit, on ? bit : 0);
}

static void ne020_filter_all_multicast(struct ne020 *ne, bool on)
{
	if (on)
		WRITE_ONCE(ne->rx_may_have_duplicates, true);
	ne020_filter_enable(ne, NE020_X_ALL_MULTICAST, on);
	WRITE_ONCE(ne->all_multicast, on);
	if (ne->rx_may_have_duplicates && !on) {
		/* The read flushes the write, and the CQEs of the last copies. */
		ne020_read(ne, NE020_RESET);
		napi_schedule(&ne->queue.napi);
	}
}

/* The poller has emptied the interface's ring. */
void ne020_filter_drained(struct ne020 *ne)
{
	if (likely(READ_ONCE(ne->rx_may_have_duplicates) ==
		   READ_ONCE(ne->all_multicast)))
		return;
	spin_lock(&ne->chip->filter_lock);
	if (!ne020_ring_ready(&ne->queue.cq))
		WRITE_ONCE(ne->rx_may_have_duplicates, ne->all_multicast);
	spin_unlock(&ne->chip->filter_lock);
}

/* Release this interface's entries, except for the groups in @keep. */
static void ne020_filter_prune(struct ne020 *ne,
			       const struct netdev_hw_addr_list *keep)
{
	DECLARE_BITMAP(kept, NE020_GROUP_ENTRIES) = {};
	struct ne020_entry *entries = ne->chip->entries;
	struct netdev_hw_addr *group;
	int i;

	if (keep)
		netdev_hw_addr_list_for_each(group, keep)
			for (i = 0; i < NE020_GROUP_ENTRIES; i++)
				if (entries[i].address ==
				    ether_addr_to_u64(group->addr))
					__set_bit(i, kept);

	for_each_clear_bit(i, kept, NE020_GROUP_ENTRIES) {
		if (entries[i].function != ne->function)
			continue;
		entries[i].listed = 0;
		ne020_entry_sync(ne, &entries[i]);
	}
}

/* Returns false if the table has no room for all of the interface's groups. */
static bool ne020_filter_add_groups(struct ne020 *ne)
{
	struct netdev_hw_addr *group;
	struct ne020_entry *entry;

	if (netdev_mc_count(ne->netdev) > NE020_GROUP_ENTRIES)
		return false;
	ne020_filter_prune(ne, &ne->netdev->mc);
	netdev_for_each_mc_addr(group, ne->netdev) {
		/* The card would read the entry's NIC mask as a NIC's number. */
		if (!is_multicast_ether_addr(group->addr))
			continue;
		entry = ne020_entry_get(ne, ether_addr_to_u64(group->addr));
		if (!entry)
			return false;
		entry->listed = group->synced ? U32_MAX : group->refcount;
		ne020_entry_sync(ne, entry);
	}
	return true;
}

void ne020_set_rx_mode(struct net_device *netdev)
{
	bool all = netdev->flags & (IFF_PROMISC | IFF_ALLMULTI);
	bool promiscuous = netdev->flags & IFF_PROMISC;
	struct ne020 *ne = netdev_priv(netdev);
	struct ne020_chip *chip = ne->chip;

	spin_lock_bh(&chip->filter_lock);
	if (chip->listeners[ne->function]) {
		all = all || !ne020_filter_add_groups(ne);
		ne020_filter_all_multicast(ne, all);
		ne020_filter_enable(ne, NE020_X_ALL_UNICAST, promiscuous);
	}
	spin_unlock_bh(&chip->filter_lock);
}

/* The port's address goes into the entry of each logical port that it has. */
void ne020_filter_set_address(struct ne020 *ne)
{
	u64 address = ether_addr_to_u64(ne->netdev->dev_addr);
	unsigned int i;

	for (i = ne->function; i < NE020_UNICAST_ENTRIES; i += ne->chip->ports)
		ne020_filter_write(ne, i, address, ne->function);
}

/* A port reset leaves an earlier driver's entries, and a full one loses IMA's. */
void ne020_filter_init(struct ne020 *ne)
{
	struct ne020_entry *entries = ne->chip->entries;
	int i;

	for (i = 0; i < NE020_UNICAST_ENTRIES + NE020_GROUP_ENTRIES; i++)
		ne020_xwrite(ne, NE020_X_FILTER_HI(i), 0);

	spin_lock_bh(&ne->chip->filter_lock);
	for (i = 0; i < NE020_GROUP_ENTRIES; i++) {
		entries[i].written = 0;
		ne020_entry_sync(ne, &entries[i]);
	}
	spin_unlock_bh(&ne->chip->filter_lock);
}

void ne020_filter_start(struct ne020 *ne)
{
	int i;

	ne020_filter_enable(ne, NE020_X_NIC_ACTIVE, true);
	ne020_filter_enable(ne, NE020_X_MULTICAST_ON, true);
	ne020_filter_enable(ne, NE020_X_BROADCAST_ON, true);
	ne020_filter_set_address(ne);

	spin_lock_bh(&ne->chip->filter_lock);
	ne->rx_may_have_duplicates = false;
	ne->chip->listeners[ne->function] = ne;
	for (i = 0; i < NE020_GROUP_ENTRIES; i++)
		ne020_entry_sync(ne, &ne->chip->entries[i]);
	spin_unlock_bh(&ne->chip->filter_lock);

	netif_addr_lock_bh(ne->netdev);
	ne020_set_rx_mode(ne->netdev);
	netif_addr_unlock_bh(ne->netdev);
}

void ne020_filter_stop(struct ne020 *ne)
{
	unsigned int i;

	spin_lock_bh(&ne->chip->filter_lock);
	ne->chip->listeners[ne->function] = NULL;
	ne020_filter_prune(ne, NULL);
	spin_unlock_bh(&ne->chip->filter_lock);

	for (i = ne->function; i < NE020_UNICAST_ENTRIES; i += ne->chip->ports)
		ne020_xwrite(ne, NE020_X_FILTER_HI(i), 0);
	ne020_filter_enable(ne, NE020_X_NIC_ACTIVE, false);
	ne020_filter_enable(ne, NE020_X_ALL_MULTICAST, false);
	ne020_filter_enable(ne, NE020_X_MULTICAST_ON, false);
	ne020_filter_enable(ne, NE020_X_ALL_UNICAST, false);
	ne020_filter_enable(ne, NE020_X_BROADCAST_ON, false);
}

/* Free an entry that IMA does not use. Its netdev falls back to allmulti. */
static void ne020_filter_evict(struct ne020 *ne)
{
	struct ne020_entry *entry = ne->chip->entries;

	BUILD_BUG_ON(NE020_IMA_GROUPS >= NE020_GROUP_ENTRIES);
	while (entry->ima.nics)
		entry++;
	ne020_filter_all_multicast(ne->chip->listeners[entry->function], true);
	entry->listed = 0;
	ne020_entry_sync_or_defer(ne, entry);
}

/* IMA's entries change only under chip->lock, so the answer lasts as long. */
bool ne020_filter_is_full(const struct ne020 *ne)
{
	unsigned int count = 0, i;

	lockdep_assert_held(&ne->chip->lock);

	for (i = 0; i < NE020_GROUP_ENTRIES; i++)
		count += !!ne->chip->entries[i].ima.nics;
	return count == NE020_IMA_GROUPS;
}

/* This fails only if it would give IMA one more entry than it may have. */
int ne020_filter_steer(struct ne020 *ne, u64 address,
		       const struct ne020_steering *steering)
{
	struct ne020_chip *chip = ne->chip;
	struct ne020_entry *entry;
	bool room;

	spin_lock_bh(&chip->filter_lock);
	entry = ne020_entry_get(ne, address);
	room = (entry && entry->ima.nics) || !ne020_filter_is_full(ne);
	if (room) {
		if (!entry) {
			ne020_filter_evict(ne);
			entry = ne020_entry_get(ne, address);
		}
		WRITE_ONCE(entry->ima.nics, steering->nics);
		WRITE_ONCE(entry->ima.direct, steering->direct);
		entry->ima.references = steering->references;
		ne020_entry_sync_or_defer(ne, entry);
	}
	spin_unlock_bh(&chip->filter_lock);
	return room ? 0 : -ENOSPC;
}

/* Is @mac steered to an IMA queue that is owned or, without @direct, is not? */
bool ne020_filter_has(const struct ne020 *ne, const u8 *mac, bool direct)
{
	const struct ne020_entry *entries = ne->chip->entries;
	u64 address;
	int i;

	if (!is_multicast_ether_addr(mac))
		return false;
	address = ether_addr_to_u64(mac);
	for (i = 0; i < NE020_GROUP_ENTRIES; i++)
		if (READ_ONCE(entries[i].address) == address &&
		    READ_ONCE(entries[i].function) == ne->function &&
		    READ_ONCE(entries[i].ima.nics))
			return READ_ONCE(entries[i].ima.direct) == direct;
	return false;
}
