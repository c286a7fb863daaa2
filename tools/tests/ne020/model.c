// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "model.h"

void tell(const char *line)
{
	char path[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s/control", getenv("NE020_FILES"));
	file = fopen(path, "we");
	CHECK(file);
	fprintf(file, "%s\n", line);
	CHECK(!fclose(file));
	AWAIT(access(path, F_OK));
}

const char *model_file(const char *name)
{
	tell("");
	return slurp("%s/%s", getenv("NE020_FILES"), name);
}

static uint64_t figure(const char *text, const char *name)
{
	char key[64];
	int len = snprintf(key, sizeof(key), "%s ", name);

	text = strstr(text, key);
	if (!text)
		FAIL("nothing is called %s", name);
	return strtoull(text + len, NULL, 10);
}

uint64_t model_count(const char *name)
{
	return figure(model_file("counts"), name);
}

static uint64_t sum_of_queues(int card, const int qps[4], const char *what)
{
	const char *counts = model_file("counts");
	uint64_t sum = 0;
	char name[32];

	for (int i = 0; i < 4; i++) {
		snprintf(name, sizeof(name), "card%d.qp%d.%s", card, qps[i],
			 what);
		/* A queue that has never existed may have no lines. */
		if (strstr(counts, name))
			sum += figure(counts, name);
	}
	return sum;
}

uint64_t ima_sent(void)
{
	return sum_of_queues(0, (int[]){ 26, 27, 30, 31 }, "sent");
}

uint64_t ima_received(void)
{
	return sum_of_queues(1, (int[]){ 20, 21, 22, 23 }, "received");
}

void expect_shown(struct ep *ep, const char *text)
{
	const char *shown = sh("rdma res show qp link %s/1 lqpn %u -dd",
			       ibv_get_device_name(ep->context->device),
			       ep->qp->qp_num);

	if (!strstr(shown, text))
		FAIL("no '%s' in: %s", text, shown);
}

uint64_t statistic(const char *device, const char *name)
{
	char key[64];

	snprintf(key, sizeof(key), " %s:", name);
	return figure(sh("ethtool -S %s", interface_of(device)), key);
}
