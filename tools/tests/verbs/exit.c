// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* NES_SQPOLL's threads never keep a process from ending. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "tests/harness/endpoint.h"

/* A process with three polling threads, whose main thread ends after @last_act */
static pid_t start_process(void (*last_act)(struct ep *))
{
	pid_t child = fork();
	struct ep *ep;

	CHECK(child >= 0);
	if (child) {
		AWAIT(strstr(slurp("/proc/%d/status", child), "zombie"));
		return child;
	}
	setenv("NES_SQPOLL", "1", 1);
	for (int i = 0; i < 3; i++)
		ep = ep_open(tx_dev);
	CHECK(strstr(slurp("/proc/self/status"), "Threads:\t4"));
	last_act(ep);
	pthread_exit(NULL);
}

static int final_status(pid_t child)
{
	int status;

	AWAIT(waitpid(child, &status, WNOHANG) == child);
	return status;
}

static void send_once(struct ep *ep)
{
	send_frame(ep, raw_frame(TEST_MAC, 64, 0));
}

TEST(sqpoll_process_exits_after_pthread_exit)
{
	EQUAL(final_status(start_process(send_once)), 0);
	settle();
}

static void hang(void)
{
	for (;;)
		pause();
}

static void hang_at_exit(struct ep *ep)
{
	(void)ep;
	atexit(hang);
}

/* The handler makes sure that only the signal can end it. */
TEST(sqpoll_process_takes_sigterm_after_pthread_exit)
{
	pid_t child = start_process(hang_at_exit);

	CHECK(!kill(child, SIGTERM));
	EQUAL(final_status(child), SIGTERM);
	settle();
}

static void *outlive_main(void *ep)
{
	/* Longer than the kernel takes to look at the process's threads */
	usleep(1500000);
	send_once(ep);
	CHECK(strstr(slurp("/proc/self/status"), "Threads:\t5"));
	return NULL;
}

static void start_worker(struct ep *ep)
{
	pthread_t thread;

	EQUAL(pthread_create(&thread, NULL, outlive_main, ep), 0);
}

TEST(sqpoll_threads_stay_while_a_worker_does)
{
	EQUAL(final_status(start_process(start_worker)), 0);
}
