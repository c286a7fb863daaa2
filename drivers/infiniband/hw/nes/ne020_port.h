/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef NES_NE020_PORT_H
#define NES_NE020_PORT_H

#ifdef CONFIG_AUXILIARY_BUS
int nes_ne020_register(void);
void nes_ne020_unregister(void);
#else
static inline int nes_ne020_register(void)
{
	return 0;
}

static inline void nes_ne020_unregister(void)
{
}
#endif

#endif
