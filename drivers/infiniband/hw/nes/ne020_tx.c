// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The send engine for a QP that has one of the NE020's IMA queues.
 *
 * The card reads user memory, so drain and stop return only once it has either
 * completed each frame or had its queue destroyed.
 */
#include <linux/delay.h>

#include "ne020_tx.h"
#include "qp.h"

/* A queue that takes this long over a frame, or over a drain, is reset. */
#define NES_NE020_STUCK_MS 2000

struct nes_ne020_tx {
	struct nes_qp *qp;
	struct ne020_ima *ima;
	int queue;
	/* Held while waiting for the card, and across a reset; before sq.lock */
	struct mutex wait_lock;
	struct work_struct stuck_work;

	/* The rest is guarded by sq.lock. */
	/* The queue is being reset, and is not to be touched. */
	bool resetting;
	/* The last frame offered has to be offered again. */
	bool refused;
	/* Running counts of frames given to the card, and of those it is done with */
	u32 posted;
	u32 finished;
	/* When the oldest frame in the card counts as stuck */
	unsigned long deadline;
	/* Bit n: frame finished + n is read from the user's pages */
	u64 direct;

	/* What push has yet to count and report */
	struct ne020_sent sent;
	u32 sent_direct;
	u32 link_down;
};

static void nes_ne020_finished(struct nes_ne020_tx *tx,
			       const struct ne020_sent *sent)
{
	u32 count = sent->frames + sent->dropped;

	if (!count)
		return;
	/* Which of them were dropped is not known; the count errs low. */
	if (!sent->dropped)
		tx->sent_direct += hweight64(tx->direct & (BIT_ULL(count) - 1));
	tx->direct >>= count;
	tx->finished += count;
	tx->deadline = jiffies + msecs_to_jiffies(NES_NE020_STUCK_MS);
	tx->sent.frames += sent->frames;
	tx->sent.dropped += sent->dropped;
	tx->sent.bytes += sent->bytes;
}

static void nes_ne020_poll(struct nes_ne020_tx *tx)
{
	struct ne020_sent sent = {};

	lockdep_assert_held(&tx->qp->sq.lock);

	if (tx->resetting || tx->posted == tx->finished)
		return;
	tx->ima->ops->poll(tx->ima, tx->queue, &sent);
	nes_ne020_finished(tx, &sent);
}

static bool nes_ne020_stuck(const struct nes_ne020_tx *tx)
{
	return tx->posted != tx->finished && time_after(jiffies, tx->deadline);
}

static int nes_ne020_take(struct nes_qp *qp, const struct nes_send *send)
{
	struct nes_ne020_tx *tx = qp->sq.engine_data;
	u32 in_card = tx->posted - tx->finished;
	struct sk_buff *copy;
	bool direct;
	int err;

	if (unlikely(tx->resetting))
		return -EAGAIN;

	if (unlikely(!nes_port_can_send(qp->port))) {
		/* It finishes after those before it, and the copy checks it. */
		err = in_card ? -EAGAIN : nes_netdev_copy(qp, send, &copy);
		if (err)
			return err;
		kfree_skb(copy);
		tx->link_down++;
		return 0;
	}

	err = nes_ne020_post(qp, tx->queue, send, &direct);
	if (unlikely(err))
		return err;
	if (!in_card)
		tx->deadline = jiffies + msecs_to_jiffies(NES_NE020_STUCK_MS);
	tx->direct |= (u64)direct << in_card;
	tx->posted++;
	return 0;
}

/* A frame stalls once, however often it is refused. */
static int nes_ne020_queue(struct nes_qp *qp, const struct nes_send *send)
{
	struct nes_ne020_tx *tx = qp->sq.engine_data;
	int err = nes_ne020_take(qp, send);

	if (unlikely(err == -EAGAIN && !tx->refused))
		qp->sq.counters[NES_TX_STALLS]++;
	tx->refused = err == -EAGAIN;
	return err;
}

static void nes_ne020_forget(struct nes_ne020_tx *tx)
{
	tx->sent = (struct ne020_sent){};
	tx->sent_direct = 0;
	tx->link_down = 0;
}

static u32 nes_ne020_push(struct nes_qp *qp)
{
	struct nes_ne020_tx *tx = qp->sq.engine_data;
	u32 done;

	nes_ne020_poll(tx);
	if (unlikely(nes_ne020_stuck(tx) && !tx->resetting))
		queue_work(system_long_wq, &tx->stuck_work);

	qp->sq.counters[NES_TX_FRAMES] += tx->sent.frames;
	qp->sq.counters[NES_TX_BYTES] += tx->sent.bytes;
	qp->sq.counters[NES_TX_DIRECT] += tx->sent_direct;
	if (unlikely(tx->sent.dropped || tx->link_down)) {
		nes_count_tx_drops(qp, NES_TX_INTERFACE_DROP, tx->sent.dropped);
		nes_count_tx_drops(qp, NES_TX_LINK_DOWN, tx->link_down);
	}
	done = tx->sent.frames + tx->sent.dropped + tx->link_down;
	nes_ne020_forget(tx);
	return done;
}

/* Returns true once @target frames have finished, or the queue needs a reset. */
static bool nes_ne020_wait_over(struct nes_ne020_tx *tx, u32 target,
				unsigned long deadline)
{
	bool done;

	spin_lock_bh(&tx->qp->sq.lock);
	nes_ne020_poll(tx);
	done = (s32)(tx->finished - target) >= 0;
	tx->resetting = !done &&
			(nes_ne020_stuck(tx) || time_after(jiffies, deadline));
	done |= tx->resetting;
	spin_unlock_bh(&tx->qp->sq.lock);
	return done;
}

/* The caller cannot be interrupted, so progress does not put the deadline off. */
static void nes_ne020_drain(struct nes_qp *qp)
{
	struct nes_ne020_tx *tx = qp->sq.engine_data;
	struct ne020_sent sent = {};
	unsigned long deadline;
	u32 target;

	mutex_lock(&tx->wait_lock);
	deadline = jiffies + msecs_to_jiffies(NES_NE020_STUCK_MS);
	spin_lock_bh(&qp->sq.lock);
	target = tx->posted;
	spin_unlock_bh(&qp->sq.lock);
	while (!nes_ne020_wait_over(tx, target, deadline))
		usleep_range(100, 1000);

	if (tx->resetting) {
		tx->ima->ops->reset(tx->ima, tx->queue, &sent);
		spin_lock_bh(&qp->sq.lock);
		nes_ne020_finished(tx, &sent);
		tx->resetting = false;
		spin_unlock_bh(&qp->sq.lock);
	}
	mutex_unlock(&tx->wait_lock);
}

static void nes_ne020_stuck_work(struct work_struct *work)
{
	nes_ne020_drain(
		container_of(work, struct nes_ne020_tx, stuck_work)->qp);
}

/* The caller counts these frames as flushed, even those that did leave. */
static void nes_ne020_stop(struct nes_qp *qp)
{
	struct nes_ne020_tx *tx = qp->sq.engine_data;

	cancel_work_sync(&tx->stuck_work);
	nes_ne020_drain(qp);
	spin_lock_bh(&qp->sq.lock);
	nes_ne020_forget(tx);
	tx->refused = false;
	spin_unlock_bh(&qp->sq.lock);
}

static const struct nes_send_engine nes_ne020_engine = {
	.name = "ima",
	.queue = nes_ne020_queue,
	.push = nes_ne020_push,
	.drain = nes_ne020_drain,
	.stop = nes_ne020_stop,
};

/* The number of the QP's IMA queue; negative if it has none */
int nes_ne020_queue_of(const struct nes_qp *qp)
{
	const struct nes_ne020_tx *tx = qp->sq.engine_data;

	return tx ? tx->queue : -ENODEV;
}

void nes_ne020_attach_qp(struct nes_qp *qp)
{
	struct nes_ne020_tx *tx = kzalloc(sizeof(*tx), GFP_KERNEL_ACCOUNT);

	BUILD_BUG_ON(NES_SEND_WINDOW > NE020_IMA_DEPTH);
	if (!tx)
		return;
	tx->qp = qp;
	tx->ima = qp->port->ops_data;
	tx->queue = tx->ima->ops->open(tx->ima);
	if (tx->queue < 0) {
		kfree(tx);
		return;
	}
	mutex_init(&tx->wait_lock);
	INIT_WORK(&tx->stuck_work, nes_ne020_stuck_work);

	spin_lock_bh(&qp->sq.lock);
	qp->sq.engine_data = tx;
	qp->sq.engine = &nes_ne020_engine;
	spin_unlock_bh(&qp->sq.lock);
}

/* The QP is dead, so its engine has been stopped and is not called again. */
void nes_ne020_detach_qp(struct nes_qp *qp)
{
	struct nes_ne020_tx *tx = qp->sq.engine_data;

	if (!tx)
		return;
	qp->sq.engine_data = NULL;
	tx->ima->ops->close(tx->ima, tx->queue);
	mutex_destroy(&tx->wait_lock);
	kfree(tx);
}
