/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_GROUP_H
#define NES_GROUP_H

#include "steer.h"

void nes_group_spec(const struct nes_group *group, struct nes_rule_spec *spec);
int nes_group_attach(struct nes_qp *qp, const struct nes_group *group);
int nes_group_detach(struct nes_qp *qp, const struct nes_group *group);
void nes_group_detach_all(struct nes_qp *qp);

#endif
