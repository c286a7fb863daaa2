// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <kunit/test.h>

#include "context.h"
#include "mr.h"

#define KEY 7
#define SIZE 100

struct fixture {
	struct xarray mrs;
	struct nes_pd pd, other_pd;
	struct nes_mr mr;
	struct nes_keys keys;
	struct kvec seg;
	u8 bytes[SIZE];
};

static int keys_init(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	test->priv = f;
	xa_init(&f->mrs);
	f->mr.pd = &f->pd;
	f->mr.region = (struct nes_region){
		.iova = 4096, .length = SIZE, .base = f->bytes, .key = KEY
	};
	f->keys.mrs = &f->mrs;
	f->keys.pd = &f->pd;
	return xa_insert(&f->mrs, KEY, &f->mr, GFP_KERNEL);
}

static void keys_exit(struct kunit *test)
{
	struct fixture *f = test->priv;

	if (f)
		xa_destroy(&f->mrs);
}

static s64 resolve(struct fixture *f, u64 addr, u32 length, u32 key)
{
	struct nes_sge sge = { addr, length, key };

	return nes_keys_resolve(&f->keys, &sge, 1, &f->seg);
}

/* Every range near a region, at the bottom, middle and top of the space */
static void keys_allow_exactly_the_region(struct kunit *test)
{
	static const u64 places[] = { 0, 4096, U64_MAX - SIZE + 1 };
	struct fixture *f = test->priv;
	int place, at, len;

	for (place = 0; place < ARRAY_SIZE(places); place++) {
		u64 iova = places[place];

		f->mr.region.iova = iova;
		nes_keys_forget(&f->keys);
		for (at = -3; at < SIZE + 3; at++) {
			for (len = 1; len < SIZE + 3; len++) {
				bool inside = at >= 0 && at + len <= SIZE;

				KUNIT_ASSERT_EQ(test,
						resolve(f, iova + at, len, KEY),
						inside ? len : -EACCES);
				if (inside)
					KUNIT_ASSERT_PTR_EQ(test,
							    f->seg.iov_base,
							    &f->bytes[at]);
			}
			KUNIT_ASSERT_EQ(test,
					resolve(f, iova + at, U32_MAX, KEY),
					-EACCES);
		}
	}
}

static void keys_refuse_unknown_and_forgotten_keys(struct kunit *test)
{
	struct fixture *f = test->priv;

	/* Key 0 and address 0 are what an empty cache holds. */
	KUNIT_EXPECT_EQ(test, resolve(f, 0, 1, 0), -EACCES);
	KUNIT_EXPECT_EQ(test, resolve(f, 4096, 1, KEY), 1);
	KUNIT_EXPECT_EQ(test, resolve(f, 4096, 1, KEY + 1), -EACCES);
	KUNIT_EXPECT_EQ(test, resolve(f, 4096, 0, KEY + 1), 0);

	xa_erase(&f->mrs, KEY);
	nes_keys_forget(&f->keys);
	KUNIT_EXPECT_EQ(test, resolve(f, 4096, 1, KEY), -EACCES);
}

static void keys_need_the_pd_and_the_right(struct kunit *test)
{
	struct fixture *f = test->priv;

	f->keys.pd = &f->other_pd;
	KUNIT_EXPECT_EQ(test, resolve(f, 4096, 1, KEY), -EACCES);
	f->keys.pd = &f->pd;
	f->keys.write = true;
	KUNIT_EXPECT_EQ(test, resolve(f, 4096, 1, KEY), -EACCES);
	f->mr.writable = true;
	KUNIT_EXPECT_EQ(test, resolve(f, 4096, 1, KEY), 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(keys_allow_exactly_the_region),
	KUNIT_CASE(keys_refuse_unknown_and_forgotten_keys),
	KUNIT_CASE(keys_need_the_pd_and_the_right),
	{}
};

static struct kunit_suite suite = {
	.name = "nes_keys",
	.init = keys_init,
	.exit = keys_exit,
	.test_cases = cases,
};
kunit_test_suite(suite);
