// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The interrupt, MSI or INTx, and the event queues behind it */
#include <linux/interrupt.h>

#include "ne020.h"

/* Critical error reports are masked after this many. */
#define NE020_CRITICAL_LIMIT 12
#define NE020_MODULE_LIMIT 100
/* After this many reads of the status, other interrupts get their turn. */
#define NE020_IRQ_ROUNDS 128
/* Moderation ends after this many ticks with no completion. */
#define NE020_IDLE_TICKS 2

static void ne020_queue_event(struct ne020_queue *queue)
{
	/* Full barrier: a running poller either sees armed clear or is rescheduled. */
	atomic_xchg(&queue->armed, 0);
	napi_schedule(&queue->napi);
}

/* @cq comes from the card, so compare it with our CQs and never index by it. */
static void ne020_cq_event(struct ne020 *ne, u32 cq)
{
	int i;

	if (cq == ne->function) {
		wake_up(&ne->control.wait);
		return;
	}
	if (cq == READ_ONCE(ne->queue.number)) {
		ne020_queue_event(&ne->queue);
		return;
	}
	for (i = 0; i < ne->ima.count; i++)
		if (cq == READ_ONCE(ne->ima.receive[i].number))
			ne020_queue_event(&ne->ima.receive[i]);
}

static void ne020_drain_ceq(struct ne020 *ne, struct ne020_ring *ceq)
{
	struct ne020_ceqe event;
	u32 left = ceq->length;

	while (left-- && ne020_ring_take(ceq, &event, sizeof(event)))
		ne020_cq_event(ne, le32_to_cpu(event.cookie));
}

/* No event is known to concern the queues that this driver uses. */
static void ne020_drain_aeq(struct ne020 *ne)
{
	struct ne020_ring *aeq = &ne->control.aeq;
	struct ne020_aeqe event;
	u32 left = aeq->length;

	while (left-- && ne020_ring_take(aeq, &event, sizeof(event))) {
		dev_warn_ratelimited(&ne->pdev->dev, "event %#x on queue %u\n",
				     le32_to_cpu(event.flags),
				     le32_to_cpu(event.id));
		ne020_write(ne, NE020_AEQ_DOORBELL, NE020_AEQ_ONE);
	}
}

static void ne020_mac_irq(struct ne020 *ne)
{
	u32 index = NE020_X_MAC_IRQ_STATUS(ne->mac);
	u32 status = ne020_xread(ne, index);

	/* Leave the MDIO bit set: ne020_mdio_frame() polls for it. */
	ne020_xwrite(ne, index, status & ~NE020_MAC_IRQ_MDIO);
	if (status & NE020_MAC_IRQ_LINK) {
		atomic_inc(&ne->link_irqs);
		mod_delayed_work(system_wq, &ne->link_work, 0);
	}
}

static void ne020_critical_error(struct ne020 *ne)
{
	u32 error = ne020_xread(ne, NE020_X_ERROR_STATUS);
	u32 module = FIELD_GET(NE020_ERROR_MODULE, error);

	dev_err_ratelimited(&ne->pdev->dev, "critical error %#x in module %u\n",
			    error, module);
	ne020_xwrite(ne, NE020_X_ERROR_STATUS,
		     NE020_ERROR_ACK | (error & NE020_ERROR_CODE));
	if (++ne->critical_errors >= NE020_CRITICAL_LIMIT)
		ne020_xwrite(ne, NE020_X_ERROR_MASK(1), BIT(23));
	if (++ne->module_errors[module] >= NE020_MODULE_LIMIT)
		ne020_xmodify(ne, NE020_X_ERROR_MASK(0), 0, BIT(module));
}

static void ne020_hostif_irq(struct ne020 *ne)
{
	u32 status = ne020_read(ne, NE020_HOSTIF_STATUS) & ne->hostif_causes;

	if (status & NE020_HOSTIF_CRITICAL)
		ne020_critical_error(ne);
	ne020_write(ne, NE020_HOSTIF_STATUS, status);
	if (status & NE020_HOSTIF_PCI_ERROR)
		ne020_fail(ne, "the card reports a PCI error");
	else if (status & NE020_HOSTIF_AEQ_OVERFLOW(ne->function))
		ne020_fail(ne, "the event queue overflowed");
}

static bool ne020_timer_expired(struct ne020 *ne)
{
	return READ_ONCE(ne->moderating) &&
	       ne020_read(ne, NE020_TIMER_STATUS) &
		       NE020_TIMERS_OF(ne->function);
}

/* As the vendor's driver does, acknowledge all but the other ports' timers. */
static void ne020_timer_ack(struct ne020 *ne)
{
	u32 others = 0, f;

	for (f = 0; f < ne->chip->ports; f++)
		if (f != ne->function)
			others |= NE020_TIMERS_OF(f);
	ne020_write(ne, NE020_TIMER_STATUS, NE020_TIMERS_ALL & ~others);
}

static void ne020_irq_disable(struct ne020 *ne)
{
	ne020_write(ne, NE020_IRQ_MASK, NE020_IRQ_OFF & ~ne->irq_causes);
}

/* Revision 4 has no IRQ_PENDING. */
static bool ne020_irq_claim_rev4(struct ne020 *ne)
{
	u32 causes;

	if (!(ne020_read(ne, NE020_IRQ_MASK) & NE020_IRQ_ENABLE))
		return false;
	causes = ne020_read(ne, NE020_IRQ_STATUS) & ne->irq_causes;
	if (causes & NE020_IRQ_HOSTIF &&
	    !(ne020_read(ne, NE020_HOSTIF_STATUS) & ne->hostif_causes))
		causes &= ~NE020_IRQ_HOSTIF;
	if (!causes && !ne020_timer_expired(ne))
		return false;
	ne020_irq_disable(ne);
	ne020_read(ne, NE020_IRQ_MASK);
	return true;
}

/* Is the interrupt this function's? If so, its master enable is off on return. */
static bool ne020_irq_claim(struct ne020 *ne)
{
	/*
	 * An MSI may not clear the enable. If it is edge-triggered, a cause that
	 * comes during the handler is sent only when the enable goes on again.
	 */
	if (pci_dev_msi_enabled(ne->pdev)) {
		ne020_irq_disable(ne);
		return true;
	}
	if (ne->chip->revision == 4)
		return ne020_irq_claim_rev4(ne);
	/* A read that returns non-zero clears the enable. */
	return ne020_read(ne, NE020_IRQ_PENDING);
}

/* Write the masks, with the master enable. If a cause remains, it interrupts. */
static void ne020_irq_unmask(struct ne020 *ne, bool moderating)
{
	u32 causes = ne->irq_causes, hostif = ne->hostif_causes;

	lockdep_assert_held(&ne->chip->reg_lock);

	if (moderating) {
		causes = (causes & ~NE020_IRQ_CEQS) | NE020_IRQ_TIMER;
		hostif |= NE020_HOSTIF_TIMER;
	}
	if (moderating != ne->moderating) {
		WRITE_ONCE(ne->moderating, moderating);
		ne020_timer_ack(ne);
		ne020_write(ne, NE020_HOSTIF_MASK, ~hostif);
	}
	ne020_write(ne, NE020_IRQ_MASK,
		    ne->irq_enabled ? ~causes : NE020_IRQ_OFF);
}

/* With moderation, a completion hands over to the timer until traffic pauses. */
static void ne020_irq_finish(struct ne020 *ne, bool completions, bool tick)
{
	unsigned long flags;
	bool busy;

	spin_lock_irqsave(&ne->chip->reg_lock, flags);
	if (completions)
		ne->idle_ticks = 0;
	else if (tick)
		ne->idle_ticks++;
	busy = completions ||
	       (ne->moderating && ne->idle_ticks < NE020_IDLE_TICKS);
	ne020_irq_unmask(ne, ne->usecs && busy);
	spin_unlock_irqrestore(&ne->chip->reg_lock, flags);
}

/* The ports may share one timer, so it stops only when none of them uses it. */
static void ne020_timer_set(struct ne020 *ne, u32 usecs)
{
	struct ne020_chip *chip = ne->chip;
	u8 before = chip->timer_users;

	lockdep_assert_held(&chip->reg_lock);

	if (usecs) {
		chip->timer_users |= BIT(ne->function);
		ne020_write(ne, NE020_PERIODIC_TIMER,
			    NE020_TIMER_ENABLE |
				    usecs * NE020_TIMER_TICKS_PER_USEC);
	} else {
		chip->timer_users &= ~BIT(ne->function);
		if (before && !chip->timer_users)
			ne020_write(ne, NE020_PERIODIC_TIMER, 0);
	}
}

/* Under traffic, interrupt once in @usecs; with 0, at each completion event. */
void ne020_irq_moderate(struct ne020 *ne, u32 usecs)
{
	spin_lock_irq(&ne->chip->reg_lock);
	ne->usecs = usecs;
	ne020_timer_set(ne, usecs);
	ne020_irq_unmask(ne, false);
	spin_unlock_irq(&ne->chip->reg_lock);
}

static void ne020_irq_serve(struct ne020 *ne, u32 status)
{
	u32 f = ne->function;

	if (status & NE020_IRQ_QUEUES)
		ne020_write(ne, NE020_IRQ_STATUS, status & NE020_IRQ_QUEUES);
	/*
	 * Flush that write, or it could clear the bit of an entry that comes after
	 * the drain. The NIC's CEQ gets no second entry until its one CQ is armed.
	 */
	if (status & (NE020_IRQ_CEQ(f) | NE020_IRQ_AEQ(f)))
		ne020_read(ne, NE020_IRQ_STATUS);
	if (status & NE020_IRQ_CEQ(f))
		ne020_drain_ceq(ne, &ne->control.ceq);
	if (status & NE020_IRQ_CEQ(NE020_NIC_CEQ(f)))
		ne020_drain_ceq(ne, &ne->control.nic_ceq);
	if (status & NE020_IRQ_AEQ(f))
		ne020_drain_aeq(ne);
	if (status & NE020_IRQ_MAC(ne->mac))
		ne020_mac_irq(ne);
	if (status & NE020_IRQ_HOSTIF)
		ne020_hostif_irq(ne);
}

static irqreturn_t ne020_irq(int irq, void *data)
{
	struct ne020 *ne = data;
	u32 causes = ne->irq_causes, served = 0, status;
	int rounds = NE020_IRQ_ROUNDS;
	bool tick;

	if (ne020_dead(ne) || !ne020_irq_claim(ne))
		return IRQ_NONE;
	tick = ne020_timer_expired(ne);
	if (tick)
		ne020_timer_ack(ne);

	while (rounds-- && !ne020_dead(ne)) {
		status = ne020_read(ne, NE020_IRQ_STATUS);
		if (PCI_POSSIBLE_ERROR(status)) {
			ne020_fail(ne, "the card reads all ones");
			return IRQ_NONE;
		}
		if (!(status & causes))
			break;
		ne020_irq_serve(ne, status & causes);
		served |= status & causes;
		/* Another function's cause can keep this bit set. */
		causes &= ~(status & NE020_IRQ_HOSTIF);
	}

	ne020_irq_finish(ne, served & NE020_IRQ_CEQS, tick);
	return IRQ_HANDLED;
}

int ne020_irq_start(struct ne020 *ne)
{
	static const struct ne020_setting error_masks[] = {
		{ NE020_X_ERROR_MASK(0), 0 },
		{ NE020_X_ERROR_MASK(1), 0 },
		{ NE020_X_ERROR_MASK(2), 0x00001265 },
		{ NE020_X_ERROR_MASK(4), 0x18021804 },
		{ NE020_X_ERROR_MASK(3), 0x17801790 },
	};
	u32 f = ne->function;
	int err;

	ne->irq_causes = NE020_IRQ_CEQ(f) | NE020_IRQ_CEQ(NE020_NIC_CEQ(f)) |
			 NE020_IRQ_AEQ(f) | NE020_IRQ_MAC(ne->mac);
	ne->hostif_causes = NE020_HOSTIF_AEQ_OVERFLOW(f);
	if (!f) {
		ne->irq_causes |= NE020_IRQ_HOSTIF;
		ne->hostif_causes |= NE020_HOSTIF_PCI_ERROR |
				     NE020_HOSTIF_CRITICAL;
	}

	/* The reset value is unknown, and the PHY's set-up sets the MDIO bit. */
	ne020_xwrite(ne, NE020_X_MAC_IRQ_MASK(ne->mac), U32_MAX);
	ne020_xwrite_all(ne, error_masks, ARRAY_SIZE(error_masks));
	ne020_write(ne, NE020_HOSTIF_MASK, ~ne->hostif_causes);
	err = pci_request_irq(ne->pdev, 0, ne020_irq, NULL, ne, "ne020@%s",
			      pci_name(ne->pdev));
	if (err)
		return err;
	spin_lock_irq(&ne->chip->reg_lock);
	ne->irq_enabled = true;
	spin_unlock_irq(&ne->chip->reg_lock);
	ne020_irq_moderate(ne, ne->usecs);
	return 0;
}

void ne020_irq_stop(struct ne020 *ne)
{
	ne020_irq_mask(ne);
	/* Flush the mask, so that a shared line is quiet before the handler goes. */
	ne020_read(ne, NE020_RESET);
	pci_free_irq(ne->pdev, 0, ne);
	spin_lock_irq(&ne->chip->reg_lock);
	ne020_timer_set(ne, 0);
	ne020_irq_unmask(ne, false);
	spin_unlock_irq(&ne->chip->reg_lock);
}
