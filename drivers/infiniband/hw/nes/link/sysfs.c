// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The device's sysfs files */
#include <linux/ctype.h>

#include "link/link.h"

static struct nes_dev *nes_dev_of(struct device *device)
{
	return rdma_device_to_drv_device(device, struct nes_dev, ibdev);
}

/* The interface's name, in a file of the same name as Soft-RoCE's */
static ssize_t parent_show(struct device *device, struct device_attribute *attr,
			   char *buf)
{
	return sysfs_emit(buf, "%.*s\n", IFNAMSIZ,
			  nes_dev_of(device)->port.netdev->name);
}
static DEVICE_ATTR_RO(parent);

/* A byte of struct nes_port, from 0 to @max */
struct nes_setting {
	struct device_attribute attr;
	size_t offset;
	u8 max;
};

static u8 *nes_setting_in(const struct nes_setting *setting,
			  struct nes_dev *dev)
{
	return (u8 *)&dev->port + setting->offset;
}

static ssize_t nes_setting_show(struct device *device,
				struct device_attribute *attr, char *buf)
{
	struct nes_setting *setting = container_of(attr, typeof(*setting),
						   attr);

	return sysfs_emit(
		buf, "%u\n",
		READ_ONCE(*nes_setting_in(setting, nes_dev_of(device))));
}

static ssize_t nes_setting_store(struct device *device,
				 struct device_attribute *attr, const char *buf,
				 size_t count)
{
	struct nes_setting *setting = container_of(attr, typeof(*setting),
						   attr);
	struct nes_dev *dev = nes_dev_of(device);
	u8 value;
	bool on;

	/* kstrtobool() would read only a number's first digit. */
	if (!isdigit(buf[0]) && !kstrtobool(buf, &on))
		value = on;
	else if (kstrtou8(buf, 10, &value) || value > setting->max)
		return -EINVAL;
	nes_port_set(&dev->port, nes_setting_in(setting, dev), value);
	return count;
}

#define NES_SETTING(name, max)                                           \
	{                                                                \
		__ATTR(name, 0644, nes_setting_show, nes_setting_store), \
			offsetof(struct nes_port, name), max             \
	}

static struct nes_setting nes_settings[] = {
	NES_SETTING(host_copy, NES_HOST_COPY_ALL),
	NES_SETTING(qdisc, 1),
	NES_SETTING(hw_timestamps, 1),
	NES_SETTING(direct_receive, 1),
};

/* @to is new. @from may be unregistered. */
void nes_settings_copy(struct nes_dev *to, struct nes_dev *from)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(nes_settings); i++)
		nes_port_set(
			&to->port, nes_setting_in(&nes_settings[i], to),
			READ_ONCE(*nes_setting_in(&nes_settings[i], from)));
}

/* enum nes_xdp_mode; nes-netlink.h says how to set it. */
static ssize_t xdp_show(struct device *device, struct device_attribute *attr,
			char *buf)
{
	return sysfs_emit(buf, "%d\n",
			  READ_ONCE(nes_dev_of(device)->port.xdp.mode));
}
static DEVICE_ATTR_RO(xdp);

/* Which addresses rdma_cm resolves to the link; nes(7) explains the words. */
static ssize_t rdma_cm_show(struct device *device,
			    struct device_attribute *attr, char *buf)
{
	const struct nes_cm *cm = &to_nes_link(&nes_dev_of(device)->ibdev)->cm;
	enum nes_cm_scope scope = READ_ONCE(cm->scope);
	const char *word = scope == NES_CM_ALL ? "all" : "interface";

	if (scope == NES_CM_NONE)
		word = "none";
	else if (READ_ONCE(cm->by_mac))
		word = "mac";
	return sysfs_emit(buf, "%s\n", word);
}
static DEVICE_ATTR_RO(rdma_cm);

/* The frames for which steering had to walk the rules */
static ssize_t route_misses_show(struct device *device,
				 struct device_attribute *attr, char *buf)
{
	struct nes_table_cpu __percpu *cpus = nes_dev_of(device)->table.cpus;
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(cpus, cpu)->route_misses);
	return sysfs_emit(buf, "%llu\n", sum);
}
static DEVICE_ATTR_RO(route_misses);

/* Monitors and inventories expect these two of every device. */
static ssize_t board_id_show(struct device *device,
			     struct device_attribute *attr, char *buf)
{
	const struct nes_port_ops *ops = nes_dev_of(device)->port.ops;

	return sysfs_emit(buf, "%s\n", ops ? ops->board : "software");
}
static DEVICE_ATTR_RO(board_id);

static ssize_t hca_type_show(struct device *device,
			     struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "nes\n");
}
static DEVICE_ATTR_RO(hca_type);

static struct attribute *nes_attrs[] = {
	&dev_attr_board_id.attr,
	&dev_attr_hca_type.attr,
	&dev_attr_rdma_cm.attr,
	&dev_attr_parent.attr,
	&nes_settings[0].attr.attr,
	&nes_settings[1].attr.attr,
	&nes_settings[2].attr.attr,
	&nes_settings[3].attr.attr,
	&dev_attr_xdp.attr,
	&dev_attr_route_misses.attr,
	NULL,
};

const struct attribute_group nes_attr_group = {
	.attrs = nes_attrs,
};
