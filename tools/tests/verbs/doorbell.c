// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* nes_ud_sksq, its fallback, who may use either, and what a post costs */
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <rdma/nes-abi.h>

#include "tests/harness/endpoint.h"

#define NOBODY 65534

static void become_nobody(uint32_t capabilities)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
						   0 };
	struct __user_cap_data_struct data[2] = { { capabilities, capabilities,
						    0 } };

	CHECK(!prctl(PR_SET_KEEPCAPS, 1) && !setresuid(NOBODY, NOBODY, NOBODY));
	CHECK(!syscall(SYS_capset, &header, data));
}

static void expect_doorbell(const char *name)
{
	char text[64];

	snprintf(text, sizeof(text), "drv_doorbell %s ", name);
	CHECK(strstr(sh("rdma res show qp link %s/1 pid %d -dd", tx_dev,
			getpid()),
		     text));
}

static void exchange(struct ep *from, struct ep *to)
{
	struct ibv_cq *cq;
	void *cookie;

	EQUAL(ibv_req_notify_cq(to->rcq, 0), 0);
	send_frame(from, raw_frame(TEST_MAC, 100, 1));
	CHECK(readable(to->channel->fd, PATIENCE_MS));
	EQUAL(ibv_get_cq_event(to->channel, &cq, &cookie), 0);
	ibv_ack_cq_events(cq, 1);
	expect_frame(to, raw_frame(TEST_MAC, 100, 1));
}

TEST(root_maps_and_rings_through_the_node)
{
	struct ep *from = ep_open(tx_dev);
	struct stat node;

	CHECK(!stat(NES_SKSQ_PATH, &node));
	EQUAL(node.st_mode, S_IFCHR | 0644);
	EQUAL(node.st_uid, 0);
	CHECK(strstr(slurp("/proc/self/maps"), NES_SKSQ_PATH));
	expect_doorbell("nes_ud_sksq");
	exchange(from, listener(TEST_MAC));
}

TEST(unbound_file_does_nothing)
{
	static const int modes[] = { O_RDONLY, O_RDWR };
	struct ep *ep = ep_open(tx_dev);

	for (int i = 0; i < 2; i++) {
		int fd = open(NES_SKSQ_PATH, modes[i]);

		CHECK(fd >= 0);
		REFUSED(mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0) !=
				MAP_FAILED,
			ENOTCONN);
		REFUSED(!ioctl(fd, NES_SKSQ_RING, ep->qp->qp_num), ENOTCONN);
		REFUSED(!ioctl(fd, NES_SKSQ_POLL, 0), ENOTCONN);
		REFUSED(!fsync(fd), ENOTCONN);
		/* These two were OFED's doorbells. */
		REFUSED(read(fd, NULL, 0) >= 0, EINVAL);
		REFUSED(write(fd, NULL, 0) >= 0, i ? EINVAL : EBADF);
	}
}

TEST(cap_net_raw_alone_is_enough)
{
	become_nobody(1 << CAP_NET_RAW);
	REFUSED(open(NES_SKSQ_PATH, O_RDWR) >= 0, EACCES);
	CHECK(open(NES_SKSQ_PATH, O_RDONLY) >= 0);
	exchange(ep_open(tx_dev), listener(TEST_MAC));
	expect_doorbell("uverbs");
}

TEST(works_without_the_node)
{
	CHECK(!unshare(CLONE_NEWNS) &&
	      !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	CHECK(!mount("/dev/null", NES_SKSQ_PATH, NULL, MS_BIND, NULL));
	exchange(ep_open(tx_dev), listener(TEST_MAC));
	expect_doorbell("uverbs");
}

TEST(qp_needs_the_capability_and_the_namespace)
{
	struct ep *ep = ep_open(tx_dev);
	struct ibv_qp_init_attr init = { .send_cq = ep->scq,
					 .recv_cq = ep->rcq,
					 .qp_type = IBV_QPT_RAW_PACKET };
	int home = open("/proc/self/ns/net", O_RDONLY);

	new_namespace();
	REFUSED(ibv_create_qp(ep->pd, &init), EPERM);
	CHECK(!setns(home, CLONE_NEWNET));
	CHECK(ibv_create_qp(ep->pd, &init));
	become_nobody(0);
	REFUSED(ibv_create_qp(ep->pd, &init), EPERM);
}

TEST(works_after_dropping_privileges)
{
	struct ep *fast = ep_open(tx_dev), *to = ep_open(rx_dev), *slow;

	setenv("NES_DOORBELL", " UVERBS\r\n", 1);
	slow = ep_open(tx_dev);
	expect_doorbell("uverbs");
	become_nobody(0);

	post_buffers(to, 1);
	EQUAL(attach(to->qp, "239.1.2.3"), 0);
	exchange(fast, to);
	exchange(slow, to);
	ep_close(to);
}

/* The flags of the only send ring that this process has mapped */
static const volatile uint32_t *send_ring_flags(void)
{
	const char *maps = slurp("/proc/self/maps");
	const char *line = strstr(maps, NES_SKSQ_PATH);
	struct nes_ring_header *header;

	CHECK(line && !strstr(line + 1, NES_SKSQ_PATH));
	while (line > maps && line[-1] != '\n')
		line--;
	header = (void *)strtoul(line, NULL, 16);
	return &header->flags;
}

struct calls {
	int count;
	/* At the first call, the ring's polling thread was asleep. */
	bool poller_slept;
};

/*
 * The system calls that a child's main thread makes between two getppid()s. The
 * first of those is given the address of the send ring's flags, or NULL.
 */
static struct calls count_calls(void (*run)(void))
{
	struct calls calls = {};
	int marks = 0, status;
	pid_t child = fork();
	uintptr_t flags = 0;

	if (!child) {
		CHECK(!ptrace(PTRACE_TRACEME, 0, 0, 0) && !raise(SIGSTOP));
		alarm(120);
		run();
		_exit(0);
	}
	waitpid(child, &status, 0);
	ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD);
	while (!ptrace(PTRACE_SYSCALL, child, 0, 0) &&
	       waitpid(child, &status, 0) > 0 && WIFSTOPPED(status)) {
		struct __ptrace_syscall_info info;

		CHECK(WSTOPSIG(status) != SIGALRM);
		ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof(info), &info);
		if (info.op != PTRACE_SYSCALL_INFO_ENTRY)
			continue;
		if (info.entry.nr == SYS_getppid) {
			marks++;
			flags = info.entry.args[0];
		} else if (marks == 1 && !calls.count++ && flags) {
			long word = ptrace(PTRACE_PEEKDATA, child, flags, 0);

			CHECK(word != -1);
			calls.poller_slept = !(word & NES_RING_WATCHED);
		}
	}
	EQUAL(status, 0);
	EQUAL(marks, 2);
	return calls;
}

#define CHAIN 50

static void pass_chain(struct ep *from, struct ep *to, struct ibv_send_wr *wrs)
{
	struct ibv_wc wc[CHAIN];
	struct ibv_send_wr *bad;

	post_buffers(to, CHAIN);
	EQUAL(ibv_post_send(from->qp, wrs, &bad), 0);
	/* AWAIT() would make system calls. An alarm ends these waits. */
	for (int got = 0, n; got < CHAIN; got += n)
		CHECK((n = ibv_poll_cq(to->rcq, CHAIN, wc)) >= 0);
	while (!ibv_poll_cq(from->scq, 1, wc))
		;
	EQUAL(wc->status, IBV_WC_SUCCESS);
}

static void pass_ten_chains(void)
{
	struct ep *from = ep_open(tx_dev);
	const volatile uint32_t *flags = getenv("NES_SQPOLL") ?
						 send_ring_flags() :
						 NULL;
	struct ibv_sge sge = ep_sge(from, from->out, 64);
	struct ep *to = ep_open(rx_dev);
	struct ibv_send_wr wrs[CHAIN];

	memcpy(from->out, raw_frame(TEST_MAC, 64, 0).data, 64);
	for (int i = 0; i < CHAIN; i++)
		wrs[i] = (struct ibv_send_wr){
			.next = i + 1 < CHAIN ? &wrs[i + 1] : NULL,
			.sg_list = &sge,
			.num_sge = 1,
			.opcode = IBV_WR_SEND,
			.send_flags = i + 1 < CHAIN ? 0 : IBV_SEND_SIGNALED,
		};
	EQUAL(attach(to->qp, TEST_MAC), 0);
	if (flags)
		AWAIT((pass_chain(from, to, wrs), usleep(1000),
		       *flags & NES_RING_WATCHED));

	syscall(SYS_getppid, flags);
	for (int i = 0; i < 10; i++)
		pass_chain(from, to, wrs);
	getppid();
}

TEST(one_system_call_for_a_chain)
{
	EQUAL(count_calls(pass_ten_chains).count, 10);
	setenv("NES_DOORBELL", "uverbs", 1);
	EQUAL(count_calls(pass_ten_chains).count, 10);
}

/*
 * A sender that stalls for the idle time finds the polling thread asleep, and
 * must ring. That attempt is void. Only a doorbell wakes the thread, so its flag
 * is still down when the call begins; a call with the flag up is a fault.
 */
TEST(sqpoll_makes_no_system_call)
{
	uint64_t end = now_ms() + 6 * PATIENCE_MS;
	struct calls calls;

	setenv("NES_SQPOLL", "1", 1);
	do
		calls = count_calls(pass_ten_chains);
	while (calls.poller_slept && now_ms() < end);
	EQUAL(calls.count, 0);
}

static int thread_count(void)
{
	return atoi(strstr(slurp("/proc/self/status"), "Threads:") + 8);
}

struct thread {
	char state;
	long cpu_ms;
};

static struct thread read_thread(pid_t tid)
{
	const char *stat = slurp("/proc/self/task/%d/stat", tid);
	struct thread thread;
	long user, system;

	EQUAL(sscanf(strrchr(stat, ')'),
		     ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %ld %ld",
		     &thread.state, &user, &system),
	      3);
	thread.cpu_ms = (user + system) * 1000 / sysconf(_SC_CLK_TCK);
	return thread;
}

/*
 * A thread that has just been woken shows 'S' too, while it checks its condition.
 * The second file says "running" unless the thread is blocked and off its CPU.
 */
static bool is_asleep(pid_t tid)
{
	return read_thread(tid).state == 'S' &&
	       !strstr(slurp("/proc/self/task/%d/syscall", tid), "running");
}

TEST(sqpoll_sleeps_when_idle_and_wakes)
{
	const volatile uint32_t *flags;
	struct ep *from, *to;
	pid_t poller;
	long used;

	setenv("NES_SQPOLL", "1", 1);
	from = ep_open(tx_dev);
	expect_doorbell("sqpoll");
	flags = send_ring_flags();
	unsetenv("NES_SQPOLL");
	to = listener(TEST_MAC);
	EQUAL(thread_count(), 2);
	poller = atoi(sh("ls /proc/%d/task | grep -vx %d", getpid(), getpid()));

	/* Send at every distance from the moment when the thread goes to sleep. */
	for (int gap = 90; gap <= 120; gap += 3) {
		exchange(from, to);
		usleep(gap * 1000);
	}
	/* Its time is this process's, and so this cgroup's. */
	AWAIT((exchange(from, to), read_thread(poller).cpu_ms > 500));

	AWAIT(is_asleep(poller));
	CHECK(!(*flags & NES_RING_WATCHED));
	used = read_thread(poller).cpu_ms;
	usleep(500000);
	CHECK(read_thread(poller).cpu_ms - used < 50);
	exchange(from, to);

	ep_close(from);
	AWAIT(thread_count() == 1);
}

TEST(sqpoll_serves_a_pinned_real_time_sender)
{
	struct ep *to = listener(TEST_MAC), *from;
	struct ibv_sge sge;
	struct ibv_wc wc;
	uint64_t end;

	setenv("NES_SQPOLL", "1", 1);
	stay_on_this_cpu();
	from = ep_open(tx_dev);
	send_frame(from, raw_frame(TEST_MAC, 64, 0));
	CHECK(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	sge = ep_sge(from, from->out, 64);
	EQUAL(post_send(from->qp, 1, &sge, 1, IBV_SEND_SIGNALED), 0);
	for (end = now_ms() + PATIENCE_MS; !ibv_poll_cq(from->scq, 1, &wc);)
		CHECK(now_ms() < end);
	expect_frame(to, raw_frame(TEST_MAC, 64, 0));
	expect_frame(to, raw_frame(TEST_MAC, 64, 0));
	/* The two threads have a CPU each. */
	EQUAL(atoi(sh("cat /proc/%d/task/*/status | grep allowed_list | grep Cpus | sort -u | wc -l",
		      getpid())),
	      2);
}

TEST(cqs_of_any_user_count_as_locked_memory)
{
	struct ibv_context *context = open_device(tx_dev);
	struct ibv_cq *cq;

	CHECK(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 3 << 20, 3 << 20 }));
	CHECK(!setuid(54321));
	cq = ibv_create_cq(context, 65535, NULL, NULL, 0);
	CHECK(cq);
	REFUSED(ibv_create_cq(context, 65535, NULL, NULL, 0), ENOMEM);
	EQUAL(ibv_destroy_cq(cq), 0);
	CHECK(ibv_create_cq(context, 65535, NULL, NULL, 0));
}

TEST(many_qps_leave_the_program_descriptors)
{
	struct ep *to = listener(TEST_MAC), *from = ep_open(tx_dev);
	struct ibv_qp_init_attr init = { .send_cq = from->scq,
					 .recv_cq = from->rcq,
					 .cap = { 1, 0, 1, 0, 0 },
					 .qp_type = IBV_QPT_RAW_PACKET };

	CHECK(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 40, 40 }));
	for (int i = 0; i < 40; i++)
		CHECK((from->qp = ibv_create_qp(from->pd, &init)));
	for (int i = 0; i < 16; i++)
		CHECK(dup(0) >= 0);
	send_frame(from, raw_frame(TEST_MAC, 64, 0));
	expect_frame(to, raw_frame(TEST_MAC, 64, 0));
}
