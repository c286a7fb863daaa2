// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <grp.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenario.h"

#define NOBODY 65534
#define WATCHDOG_S 240

/* Between a scenario's process and the one that runs the stream */
struct control {
	atomic_bool hold, held, eased;
	atomic_ulong received, arrived;
};

static struct control *control;

static __thread unsigned short sequence[3] = { 1, 2, 3 };

static struct worker {
	pthread_t thread;
	void (*step)(void *arg);
	void *arg;
	uint32_t seed;
} workers[16];
static size_t worker_count;
static atomic_bool stopping;

static unsigned long setting(const char *name)
{
	return strtoul(getenv(name) ?: "1", NULL, 0);
}

static void seed_thread(uint32_t seed)
{
	sequence[0] = 0x330e;
	sequence[1] = seed;
	sequence[2] = seed >> 16;
}

static void __attribute__((constructor)) seed_program(void)
{
	seed_thread(setting("NES_SEED"));
}

uint32_t random32(void)
{
	/* The low bits of one draw have a short period. */
	uint32_t high = jrand48(sequence) & 0xffff0000;

	return high | (uint32_t)jrand48(sequence) >> 16;
}

void random_bytes(void *to, size_t size)
{
	for (uint8_t *at = to; size--; at++)
		*at = jrand48(sequence) >> 24;
}

unsigned int rounds(unsigned int at_scale_one)
{
	static unsigned long scale;

	scale = scale ?: setting("NES_SCALE");
	return at_scale_one * scale;
}

void tally(const char *what, uint64_t count)
{
	FILE *file = fopen("/run/totals", "ae");

	CHECK(file);
	fprintf(file, "%s %lu\n", what, count);
	fclose(file);
}

static void *work(void *arg)
{
	struct worker *worker = arg;

	seed_thread(worker->seed);
	do
		worker->step(worker->arg);
	while (!stopping);
	return NULL;
}

void repeat(void (*step)(void *), void *arg)
{
	struct worker *worker = &workers[worker_count++];

	CHECK(worker_count <= ARRAY_SIZE(workers));
	*worker = (struct worker){ 0, step, arg, random32() };
	EQUAL(pthread_create(&worker->thread, NULL, work, worker), 0);
}

void stop_threads(void)
{
	stopping = true;
	while (worker_count)
		pthread_join(workers[--worker_count].thread, NULL);
	stopping = false;
}

pid_t spawn(void)
{
	uint32_t seed = random32();
	pid_t pid = fork();

	CHECK(pid >= 0);
	if (!pid) {
		seed_thread(seed);
		worker_count = 0;
	}
	return pid;
}

void become_nobody(void)
{
	CHECK(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
}

uint64_t hold_stream(void)
{
	control->hold = true;
	AWAIT(control->held);
	return control->arrived;
}

void resume_stream(void)
{
	control->hold = false;
	AWAIT(!control->held);
}

void ease_stream(void)
{
	control->eased = true;
}

void await_traffic(void)
{
	uint64_t wanted = control->received + STREAM_BATCH + 1;

	AWAIT(control->received >= wanted);
}

/* Rings and regions are in vmalloc space, under the names of their makers. */
static unsigned int kernel_areas(void)
{
	const char *at = slurp("/proc/vmallocinfo");
	unsigned int count = 0;

	while ((at = strstr(at + 1, " nes_")))
		count++;
	return count;
}

static void stream_until_exit(pid_t pid)
{
	struct stream *stream = stream_open(tx_dev, rx_dev);
	int status;

	while (!waitpid(pid, &status, WNOHANG)) {
		if (control->hold && !control->held)
			control->arrived = stream_balance(stream);
		else if (!control->hold)
			stream_step(stream);
		control->held = stream->balanced;
		control->received = stream->received;
		if (control->held || control->eased)
			usleep(control->eased ? 200000 : 10000);
	}
	if (WIFSIGNALED(status))
		FAIL("the scenario ended with: %s",
		     strsignal(WTERMSIG(status)));
	if (status)
		exit(WEXITSTATUS(status));
	stream_close(stream);
}

void run_scenario(void (*body)(void))
{
	unsigned int areas = kernel_areas();
	uint64_t objects = rdma_objects();
	pid_t pid;

	control = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	alarm(rounds(WATCHDOG_S));
	pid = spawn();
	if (!pid) {
		await_traffic();
		body();
		exit(0);
	}
	stream_until_exit(pid);
	AWAIT(rdma_objects() == objects);
	AWAIT(kernel_areas() == areas);
}
