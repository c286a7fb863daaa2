// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The NE020 port: a device for each port of a card, made unasked.
 *
 * A frame from an IMA receive queue enters through the card's netdev like any
 * other. So steering is the same on both paths, and a group that the card cannot
 * take needs nothing done.
 */
#include <linux/module.h>
#include <linux/net/ne020.h>

#include "device.h"
#include "ne020_port.h"
#include "ne020_tx.h"
#include "qp.h"

static struct nes_qp *nes_filter_qp(struct nes_filter *filter)
{
	return container_of(filter, struct nes_rule, filter)->qp;
}

static void nes_ne020_open_filter(struct nes_port *port,
				  struct nes_filter *filter)
{
	struct nes_qp *qp = nes_filter_qp(filter);
	struct ne020_ima *ima = port->ops_data;
	int queue = nes_ne020_queue_of(qp);

	filter->offloaded = filter->group && queue >= 0 &&
			    !ima->ops->join(ima, filter->mac, queue);
	WRITE_ONCE(qp->ima_groups, qp->ima_groups + filter->offloaded);
}

static void nes_ne020_close_filter(struct nes_port *port,
				   struct nes_filter *filter)
{
	struct nes_qp *qp = nes_filter_qp(filter);
	struct ne020_ima *ima = port->ops_data;

	if (!filter->offloaded)
		return;
	ima->ops->leave(ima, filter->mac);
	WRITE_ONCE(qp->ima_groups, qp->ima_groups - 1);
}

static const struct nes_port_ops nes_ne020_ops = {
	.attach_qp = nes_ne020_attach_qp,
	.detach_qp = nes_ne020_detach_qp,
	.open_filter = nes_ne020_open_filter,
	.close_filter = nes_ne020_close_filter,
};

static int nes_ne020_probe(struct auxiliary_device *adev,
			   const struct auxiliary_device_id *id)
{
	struct ne020_ima *ima = container_of(adev, struct ne020_ima, adev);
	struct nes_dev *dev = nes_dev_alloc(ima->netdev, &nes_ne020_ops, ima);
	int err;

	if (!dev)
		return -ENOMEM;
	dev->ibdev.dev.parent = adev->dev.parent;
	auxiliary_set_drvdata(adev, dev);

	/* The netdev's move to another namespace may remove it first. */
	get_device(&dev->ibdev.dev);
	err = nes_link_add(dev, "nes%d");
	if (err)
		put_device(&dev->ibdev.dev);
	return err;
}

/* This also waits for a removal that someone else has begun. */
static void nes_ne020_remove(struct auxiliary_device *adev)
{
	struct nes_dev *dev = auxiliary_get_drvdata(adev);

	ib_unregister_device(&dev->ibdev);
	put_device(&dev->ibdev.dev);
}

static const struct auxiliary_device_id nes_ne020_ids[] = {
	{ .name = NE020_IMA_ID }, {}
};
MODULE_DEVICE_TABLE(auxiliary, nes_ne020_ids);

static struct auxiliary_driver nes_ne020_driver = {
	.name = "ne020",
	.id_table = nes_ne020_ids,
	.probe = nes_ne020_probe,
	.remove = nes_ne020_remove,
};

int nes_ne020_register(void)
{
	return auxiliary_driver_register(&nes_ne020_driver);
}

void nes_ne020_unregister(void)
{
	auxiliary_driver_unregister(&nes_ne020_driver);
}
