// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Opening feeds, and sharing one among all who name the same channels
 *
 * A reader is a uverbs object and a file. The object keeps the feed's rules, and goes
 * with its context or device. The file keeps the ring, and goes with its last mapping.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/poll.h>
#include <linux/sched/mm.h>
#include <net/netlink.h>

#include "steer/rules.h"
#include "verbs/device.h"

#define UVERBS_MODULE_NAME nes
#include <rdma/uverbs_named_ioctl.h>

#define NES_CHARGE_READER (NES_CHARGE_OBJECT + NES_CHARGE_RING(PAGE_SIZE))

/* It lasts a grace period after its rules. */
struct nes_shared_feed {
	struct nes_receiver receiver;
	struct nes_owner owner;
	struct rcu_head rcu;
	/* These two are guarded by dev->feed_lock. */
	struct list_head node;
	u32 users;

	/* Readers share a feed if all of these are the same. */
	u32 slots;
	u32 flags;
	u32 count;
	struct nes_feed_channel channels[];
};

struct nes_feed_file {
	struct nes_reader reader;
	struct nes_ring control;
	struct mm_struct *mm;
	unsigned long pinned;

	/* These are valid while the object exists. */
	struct file *file;
	/* NULL until it is on a feed */
	struct nes_shared_feed *shared;
	u32 id;
	struct pid *pid;
	char command[TASK_COMM_LEN];
};

/* A spare that a later reader brought is mapped when it is first read. */
static vm_fault_t nes_feed_fault(struct vm_fault *vmf)
{
	struct nes_feed_file *own = vmf->vma->vm_file->private_data;
	struct nes_feed *feed = own->reader.feed;
	void *address = NULL;

	if (vmf->pgoff < nes_feed_mmap_size(feed) >> PAGE_SHIFT)
		address = nes_feed_address(feed, vmf->pgoff << PAGE_SHIFT);
	if (!address)
		return VM_FAULT_SIGBUS;
	vmf->page = vmalloc_to_page(address);
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct nes_feed_vm_ops = {
	.fault = nes_feed_fault,
};

/* The file is not open for writing, so no shared mapping can become writable. */
static int nes_feed_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct nes_feed_file *own = file->private_data;
	size_t size = nes_feed_mmap_size(own->reader.feed), offset;
	int err = 0;

	if (!(vma->vm_flags & VM_MAYSHARE) || vma->vm_pgoff ||
	    vma->vm_end - vma->vm_start != size)
		return -EINVAL;
	vma->vm_ops = &nes_feed_vm_ops;
	for (offset = 0; offset < size && !err; offset += PAGE_SIZE) {
		void *address = nes_feed_address(own->reader.feed, offset);

		if (address)
			err = vm_insert_page(vma, vma->vm_start + offset,
					     vmalloc_to_page(address));
		else if (offset >= NES_FEED_SEGMENT_SIZE)
			break;
		cond_resched();
	}
	return err;
}

static __poll_t nes_feed_poll(struct file *file, poll_table *table)
{
	struct nes_feed_file *own = file->private_data;

	poll_wait(file, &own->reader.wait, table);
	return nes_reader_poll(&own->reader);
}

static void nes_feed_file_free(struct nes_feed_file *own)
{
	if (own->reader.feed)
		nes_reader_remove(&own->reader);
	nes_ring_release(&own->control);
	atomic64_sub(own->pinned, &own->mm->pinned_vm);
	mmdrop(own->mm);
	put_pid(own->pid);
	kfree(own);
}

static int nes_feed_release(struct inode *inode, struct file *file)
{
	nes_feed_file_free(file->private_data);
	return 0;
}

static const struct file_operations nes_feed_fops = {
	.owner = THIS_MODULE,
	.mmap = nes_feed_mmap,
	.poll = nes_feed_poll,
	.release = nes_feed_release,
};

/* A reader on no feed yet. Like a region, it counts in its process's VmPin. */
static struct nes_feed_file *nes_feed_file_new(struct nes_dev *dev, u32 slots)
{
	struct nes_feed_file *own = kzalloc(sizeof(*own), GFP_KERNEL_ACCOUNT);
	u64 limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;

	if (!own)
		return NULL;
	own->pid = get_pid(task_tgid(current));
	get_task_comm(own->command, current->group_leader);
	own->mm = current->mm;
	mmgrab(own->mm);
	own->pinned = (nes_feed_memory(slots) >> PAGE_SHIFT) + 1;
	if (atomic64_add_return(own->pinned, &own->mm->pinned_vm) > limit &&
	    !capable(CAP_IPC_LOCK)) {
		ibdev_dbg(&dev->ibdev, "a feed exceeds RLIMIT_MEMLOCK\n");
	} else if (!nes_ring_init(&own->control, 0, 0)) {
		own->reader.control = (void *)own->control.header;
		own->file = anon_inode_getfile("[nes_feed]", &nes_feed_fops,
					       own, O_RDONLY);
		if (!IS_ERR(own->file))
			return own;
	}
	nes_feed_file_free(own);
	return NULL;
}

/* Give it a ring, and a number from among the QPs'. It has no rule yet. */
static int nes_shared_start(struct nes_dev *dev, struct nes_shared_feed *shared)
{
	struct nes_receiver *receiver = &shared->receiver;
	struct nes_feed *feed;
	int err;

	feed = nes_feed_alloc(shared->slots,
			      shared->flags & NES_FEED_TIMESTAMPS);
	if (!feed)
		return nes_refuse(&dev->ibdev, -ENOMEM, "no memory for a feed");
	receiver->feed = feed;
	receiver->owner = &shared->owner;
	receiver->uid = current_fsuid();
	INIT_LIST_HEAD(&receiver->groups);
	feed->counters.ifindex = dev->port.netdev->ifindex;

	mutex_lock(&dev->lock);
	err = nes_dev_number(dev, NULL, &receiver->id);
	feed->counters.qpn = receiver->id;
	if (err)
		nes_feed_stop(feed, dev->retired);
	else
		list_add_tail(&shared->node, &dev->feeds);
	mutex_unlock(&dev->lock);
	return err;
}

static int nes_shared_attach(struct nes_dev *dev,
			     struct nes_shared_feed *shared)
{
	struct nes_rule_spec spec;
	const char *reason;
	int i, err;

	for (i = 0; i < shared->count && !fatal_signal_pending(current); i++) {
		reason = "no memory";
		err = nes_channel_spec(&shared->channels[i], i, &spec, &reason) ?:
			      nes_group_attach(&dev->table, &shared->receiver,
					       &spec, &reason);
		if (err)
			return nes_refuse(&dev->ibdev, err, "channel %pI6c: %s",
					  shared->channels[i].group, reason);
		cond_resched();
	}
	return i < shared->count ? -EINTR : 0;
}

static void nes_shared_put(struct nes_dev *dev, struct nes_shared_feed *shared)
{
	lockdep_assert_held(&dev->feed_lock);

	if (--shared->users)
		return;
	nes_group_detach_all(&dev->table, &shared->receiver);
	mutex_lock(&dev->lock);
	list_del(&shared->node);
	nes_dev_unnumber(dev, shared->receiver.id);
	nes_feed_stop(shared->receiver.feed, dev->retired);
	mutex_unlock(&dev->lock);
	kvfree_rcu(shared, rcu);
}

/* The feed that is like @wanted, or else @wanted itself, started. Consumes that. */
static struct nes_shared_feed *nes_shared_get(struct nes_dev *dev,
					      struct nes_shared_feed *wanted)
{
	size_t size = flex_array_size(wanted, channels, wanted->count);
	struct nes_shared_feed *shared;
	int err;

	list_for_each_entry(shared, &dev->feeds, node) {
		if (shared->slots == wanted->slots &&
		    shared->flags == wanted->flags &&
		    shared->count == wanted->count &&
		    !memcmp(shared->channels, wanted->channels, size)) {
			kvfree(wanted);
			shared->users++;
			return shared;
		}
	}
	err = nes_shared_start(dev, wanted);
	if (err) {
		kvfree(wanted);
		return ERR_PTR(err);
	}
	wanted->users = 1;
	err = nes_shared_attach(dev, wanted);
	if (err)
		nes_shared_put(dev, wanted);
	return err ? ERR_PTR(err) : wanted;
}

/* On failure, nes_feed_destroy() undoes what this has done. */
static int nes_feed_join(struct nes_dev *dev, struct nes_feed_file *own,
			 const struct nes_open_feed_req *req,
			 struct nes_open_feed_resp *resp)
{
	struct nes_shared_feed *shared;
	int err;

	shared = kvzalloc(struct_size(shared, channels, req->count),
			  GFP_KERNEL_ACCOUNT);
	if (!shared)
		return -ENOMEM;
	shared->slots = resp->slots;
	shared->flags = req->flags;
	shared->count = req->count;
	if (copy_from_user(shared->channels, u64_to_user_ptr(req->channels),
			   flex_array_size(shared, channels, req->count))) {
		kvfree(shared);
		return -EFAULT;
	}

	/* Its holder may be making a large ring, or many joins. */
	if (mutex_lock_killable(&dev->feed_lock)) {
		kvfree(shared);
		return -EINTR;
	}
	shared = nes_shared_get(dev, shared);
	err = PTR_ERR_OR_ZERO(shared);
	if (!err) {
		own->shared = shared;
		err = nes_reader_add(&own->reader, shared->receiver.feed, resp);
	}
	mutex_unlock(&dev->feed_lock);
	if (!err)
		err = xa_alloc_cyclic(&dev->readers, &own->id, own,
				      xa_limit_31b, &dev->next_reader,
				      GFP_KERNEL);
	return min(err, 0);
}

/* This must not fail: see rdma_core.c. */
static int nes_feed_destroy(struct ib_uobject *uobject,
			    enum rdma_remove_reason why,
			    struct uverbs_attr_bundle *attrs)
{
	struct nes_dev *dev = to_nes_dev(uobject->context->device);
	struct nes_feed_file *own = uobject->object;

	/* A dump holds this lock while it uses a reader. */
	mutex_lock(&dev->lock);
	xa_cmpxchg(&dev->readers, own->id, own, NULL, 0);
	mutex_unlock(&dev->lock);
	mutex_lock(&dev->feed_lock);
	if (own->shared)
		nes_shared_put(dev, own->shared);
	mutex_unlock(&dev->feed_lock);
	if (own->reader.feed)
		nes_reader_kill(&own->reader);
	nes_ring_withdraw(&own->control);
	nes_uncharge(to_nes_context(uobject->context), NES_CHARGE_READER);
	fput(own->file);
	return 0;
}

static int nes_feed_check(struct nes_dev *dev,
			  const struct nes_open_feed_req *req)
{
	if (req->flags & ~NES_FEED_TIMESTAMPS)
		return nes_refuse(&dev->ibdev, -EOPNOTSUPP,
				  "unknown flags in %#x", req->flags);
	if (!req->count || req->count > NES_MAX_CHANNELS ||
	    req->size > NES_MAX_FEED_SIZE)
		return nes_refuse(
			&dev->ibdev, -EINVAL,
			"a feed has 1 to %d channels, and at most %d bytes",
			NES_MAX_CHANNELS, NES_MAX_FEED_SIZE);
	return nes_dev_check_caller(dev);
}

static int
UVERBS_HANDLER(NES_METHOD_FEED_OPEN)(struct uverbs_attr_bundle *attrs)
{
	struct nes_context *context = nes_context_of(&attrs->driver_udata);
	struct nes_dev *dev = to_nes_dev(context->ibcontext.device);
	struct nes_open_feed_resp resp = {};
	struct nes_open_feed_req req;
	struct nes_feed_file *own;
	int err;

	err = nes_method_check_version(attrs) ?:
		      uverbs_copy_from(&req, attrs, NES_ATTR_FEED_REQ);
	if (!err)
		err = nes_feed_check(dev, &req) ?:
			      nes_charge(context, NES_CHARGE_READER);
	if (err)
		return err;
	req.size = max_t(u64, req.size ?: NES_FEED_SIZE, NES_MIN_FEED_SIZE);
	resp.slots = DIV_ROUND_UP((u32)req.size, NES_FEED_SEGMENT_SIZE);
	own = nes_feed_file_new(dev, resp.slots);
	if (!own) {
		nes_uncharge(context, NES_CHARGE_READER);
		return -ENOMEM;
	}
	/* From here on, the core destroys it if the method fails. */
	uverbs_attr_get_uobject(attrs, NES_ATTR_FEED_HANDLE)->object = own;
	uverbs_finalize_uobj_create(attrs, NES_ATTR_FEED_HANDLE);

	err = nes_feed_join(dev, own, &req, &resp) ?:
		      nes_ring_offer(&own->control, &context->ibcontext,
				     &resp.control);
	resp.fd = err ?: get_unused_fd_flags(O_CLOEXEC);
	if (resp.fd < 0)
		return resp.fd;
	err = uverbs_copy_to(attrs, NES_ATTR_FEED_RESP, &resp, sizeof(resp));
	if (err)
		put_unused_fd(resp.fd);
	else
		fd_install(resp.fd, get_file(own->file));
	return err;
}

/* The core has destroyed the object. */
static int
UVERBS_HANDLER(NES_METHOD_FEED_CLOSE)(struct uverbs_attr_bundle *attrs)
{
	return 0;
}

DECLARE_UVERBS_NAMED_METHOD(
	NES_METHOD_FEED_OPEN,
	UVERBS_ATTR_IDR(NES_ATTR_FEED_HANDLE, NES_OBJECT_FEED,
			UVERBS_ACCESS_NEW, UA_MANDATORY),
	NES_VERSION_ATTR,
	UVERBS_ATTR_PTR_IN(NES_ATTR_FEED_REQ,
			   UVERBS_ATTR_TYPE(struct nes_open_feed_req),
			   UA_MANDATORY),
	UVERBS_ATTR_PTR_OUT(NES_ATTR_FEED_RESP,
			    UVERBS_ATTR_TYPE(struct nes_open_feed_resp),
			    UA_MANDATORY));
DECLARE_UVERBS_NAMED_METHOD(NES_METHOD_FEED_CLOSE,
			    UVERBS_ATTR_IDR(NES_ATTR_FEED_HANDLE,
					    NES_OBJECT_FEED,
					    UVERBS_ACCESS_DESTROY,
					    UA_MANDATORY),
			    NES_VERSION_ATTR);
DECLARE_UVERBS_NAMED_OBJECT(NES_OBJECT_FEED,
			    UVERBS_TYPE_ALLOC_IDR(nes_feed_destroy),
			    &UVERBS_METHOD(NES_METHOD_FEED_OPEN),
			    &UVERBS_METHOD(NES_METHOD_FEED_CLOSE));

const struct uapi_definition nes_feed_uapi[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(NES_OBJECT_FEED),
	{},
};

/* Add the live feeds' counters to @sum, under dev->lock. */
void nes_feeds_sum(struct nes_dev *dev, u64 sum[NES_COUNTER_COUNT])
{
	struct nes_shared_feed *shared;

	list_for_each_entry(shared, &dev->feeds, node)
		nes_counters_sum(&shared->receiver.feed->counters, sum);
}

/* As nes_table_dump(), for readers. It passes over other users'. */
int nes_readers_dump(struct nes_dev *dev, struct sk_buff *skb, u32 *next_id,
		     kuid_t viewer)
{
	struct nes_feed_file *own;
	unsigned long id;
	int count = 0;

	mutex_lock(&dev->lock);
	xa_for_each_start(&dev->readers, id, own, *next_id) {
		struct nes_reader_info info = {
			.id = id,
			.feed = own->shared->receiver.id,
			.channels = own->shared->count,
			.pid = pid_vnr(own->pid),
		};

		if (uid_valid(viewer) &&
		    !uid_eq(viewer, own->file->f_cred->fsuid))
			continue;
		if (info.pid)
			strscpy(info.command, own->command,
				sizeof(info.command));
		nes_reader_describe(&own->reader, &info);
		if (nla_put(skb, NES_NLA_READER, sizeof(info), &info))
			break;
		*next_id = id + 1;
		count++;
	}
	mutex_unlock(&dev->lock);
	return own && !count ? -EMSGSIZE : count;
}
