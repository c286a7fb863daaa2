# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Take from lib/kunit what needs a kernel that was built with CONFIG_KUNIT.

# Its fields in struct task_struct and struct module
s/current->kunit_test/current_test/g
s/^#ifdef CONFIG_MODULES$/#if 0/

# Its hooks and its bus
s/^#include "hooks-impl.h"$/static struct kunit *current_test;/
/^void .*__kunit_fail_current_test_impl(/,/^}/d
/^static int __init kunit_init(/,$d

# It is in a module.
s/IS_MODULE(CONFIG_KUNIT)/1/
