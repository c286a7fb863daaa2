// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Our own uverbs methods. The core holds the QP for the length of each. */
#include <linux/file.h>

#include "device.h"
#include "group.h"
#include "sksq.h"

#define UVERBS_MODULE_NAME nes
#include <rdma/uverbs_named_ioctl.h>

static struct nes_qp *nes_method_qp(struct uverbs_attr_bundle *attrs)
{
	return to_nes_qp(uverbs_attr_get_obj(attrs, NES_ATTR_QP_HANDLE));
}

static int nes_method_group(struct uverbs_attr_bundle *attrs,
			    struct nes_group *group)
{
	u8 gid[16];

	return uverbs_copy_from(&gid, attrs, NES_ATTR_QP_GID) ?:
		       nes_gid_decode(gid, group);
}

static int
UVERBS_HANDLER(NES_METHOD_QP_ATTACH)(struct uverbs_attr_bundle *attrs)
{
	struct nes_group group;

	return nes_method_group(attrs, &group) ?:
		       nes_group_attach(nes_method_qp(attrs), &group);
}

static int
UVERBS_HANDLER(NES_METHOD_QP_DETACH)(struct uverbs_attr_bundle *attrs)
{
	struct nes_group group;

	return nes_method_group(attrs, &group) ?:
		       nes_group_detach(nes_method_qp(attrs), &group);
}

static int UVERBS_HANDLER(NES_METHOD_QP_BIND)(struct uverbs_attr_bundle *attrs)
{
	struct file *file;
	int err;
	s32 fd;

	err = uverbs_copy_from(&fd, attrs, NES_ATTR_QP_FD);
	if (err)
		return err;
	file = fget(fd);
	if (!file)
		return -EBADF;
	err = nes_sksq_bind(file, nes_method_qp(attrs));
	fput(file);
	return err;
}

static int UVERBS_HANDLER(NES_METHOD_QP_RING)(struct uverbs_attr_bundle *attrs)
{
	return nes_doorbell(nes_method_qp(attrs));
}

#define NES_QP_ATTR                                           \
	UVERBS_ATTR_IDR(NES_ATTR_QP_HANDLE, UVERBS_OBJECT_QP, \
			UVERBS_ACCESS_READ, UA_MANDATORY)
#define NES_GID_ATTR                                                        \
	UVERBS_ATTR_PTR_IN(NES_ATTR_QP_GID, UVERBS_ATTR_TYPE(union ib_gid), \
			   UA_MANDATORY)

DECLARE_UVERBS_NAMED_METHOD(NES_METHOD_QP_ATTACH, NES_QP_ATTR, NES_GID_ATTR);
DECLARE_UVERBS_NAMED_METHOD(NES_METHOD_QP_DETACH, NES_QP_ATTR, NES_GID_ATTR);
DECLARE_UVERBS_NAMED_METHOD(NES_METHOD_QP_BIND, NES_QP_ATTR,
			    UVERBS_ATTR_PTR_IN(NES_ATTR_QP_FD,
					       UVERBS_ATTR_TYPE(s32),
					       UA_MANDATORY));
DECLARE_UVERBS_NAMED_METHOD(NES_METHOD_QP_RING, NES_QP_ATTR);

ADD_UVERBS_METHODS(nes_qp_methods, UVERBS_OBJECT_QP,
		   &UVERBS_METHOD(NES_METHOD_QP_ATTACH),
		   &UVERBS_METHOD(NES_METHOD_QP_DETACH),
		   &UVERBS_METHOD(NES_METHOD_QP_BIND),
		   &UVERBS_METHOD(NES_METHOD_QP_RING));

const struct uapi_definition nes_uapi[] = {
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_QP, &nes_qp_methods),
	{},
};
