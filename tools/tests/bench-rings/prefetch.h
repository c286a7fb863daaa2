/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kernel patches this instruction in as it loads; here nothing would. */
#include <linux/prefetch.h>

#ifdef NO_PREFETCH
#define prefetchw(address) ((void)(address))
#else
#define prefetchw(address) asm("prefetchw %0" : : "m"(*(const char *)(address)))
#endif
