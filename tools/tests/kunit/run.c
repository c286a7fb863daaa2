// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A write to /sys/module/iw_nes/parameters/run runs every KUnit suite. */
#include <kunit/test.h>
#include <linux/moduleparam.h>

/* From suites.lds */
extern struct kunit_suite *const nes_suites[], *const nes_suites_end[];

DEFINE_STATIC_KEY_FALSE(kunit_running);

static int run_suites(const char *value, const struct kernel_param *param)
{
	return __kunit_test_suites_init(nes_suites,
					nes_suites_end - nes_suites);
}

module_param_call(run, run_suites, NULL, NULL, 0200);
