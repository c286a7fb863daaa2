// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Choosing a QP's doorbell, and ringing it */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "nes.h"

#define SQPOLL_IDLE_MS 100

/* Is @name set to @yes rather than @no? Any other value gets a message. */
static bool setting(const char *name, const char *yes, const char *no)
{
	const char *value = secure_getenv(name);
	char word[16], extra;
	int words = value ? sscanf(value, "%15s %c", word, &extra) : 0;

	if (words == 1 && !strcasecmp(word, yes))
		return true;
	if (words > 1 || (words == 1 && strcasecmp(word, no)))
		fprintf(stderr,
			"libnes: %s must be %s or %s; taking it as %s\n", name,
			yes, no, no);
	return false;
}

/* It has a descriptor of its own, and ends when the QP does. */
static void *poll_in_kernel(void *arg)
{
	int fd = (intptr_t)arg;

	pthread_setname_np(pthread_self(), "nes-sqpoll");
	while (ioctl(fd, NES_SKSQ_POLL, SQPOLL_IDLE_MS) && errno == EINTR)
		;
	close(fd);
	return NULL;
}

/*
 * A program that keeps to one CPU would starve a poller that inherited that. The
 * kernel cuts the set down to the cpuset, and refuses one that leaves nothing.
 */
static void choose_cpus(pthread_attr_t *attr)
{
	cpu_set_t mine, others;

	if (sched_getaffinity(0, sizeof(mine), &mine) || CPU_COUNT(&mine) > 1)
		return;
	memset(&others, 0xff, sizeof(others));
	CPU_XOR(&others, &others, &mine);
	pthread_attr_setaffinity_np(attr, sizeof(others), &others);
}

static int start_poller(struct nes_qp *qp)
{
	int fd = fcntl(qp->doorbell, F_DUPFD_CLOEXEC, 0);
	sigset_t all, before;
	pthread_attr_t attr;
	pthread_t thread;
	int err;

	if (fd < 0)
		return errno;
	pthread_attr_init(&attr);
	choose_cpus(&attr);
	/* The program's signals are not for this thread to take. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(&thread, &attr, poll_in_kernel,
			     (void *)(intptr_t)fd);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attr);
	if (err) {
		close(fd);
		return err;
	}
	pthread_detach(thread);
	qp->sqpoll = true;
	return 0;
}

static int open_sksq(struct nes_qp *qp, struct nes_ring_info info)
{
	int fd = open(NES_SKSQ_PATH, O_RDWR | O_CLOEXEC);
	int err;

	if (fd < 0)
		return errno;
	/* A program with a thousand QPs still needs descriptors of its own. */
	if (fd > getdtablesize() / 2) {
		close(fd);
		return EMFILE;
	}
	/* Some sandboxes answer fsync() themselves, with success. */
	qp->by_fsync = syscall(SYS_fsync, fd) && errno == ENOTCONN;
	info.mmap_offset = 0;
	err = nes_qp_method(&qp->verbs.qp, NES_METHOD_QP_BIND, NES_ATTR_QP_FD, &fd, sizeof(fd)) ?:
		      nes_ring_map(&qp->sq.ring, fd, &info);
	if (err)
		close(fd);
	else
		qp->doorbell = fd;
	return err;
}

/* Map the send ring: through nes_ud_sksq if we may, or else through uverbs. */
int nes_doorbell_open(struct nes_qp *qp, const struct nes_ring_info *info)
{
	int err = ECANCELED;

	qp->doorbell = -1;
	if (info->depth && !setting("NES_DOORBELL", "uverbs", "nes_ud_sksq"))
		err = open_sksq(qp, *info);

	if (info->depth && setting("NES_SQPOLL", "1", "0")) {
		err = err ?: start_poller(qp);
		if (err)
			fprintf(stderr,
				"libnes: NES_SQPOLL is ignored: it needs a second CPU and %s: %s\n",
				NES_SKSQ_PATH, strerror(err));
	}
	if (qp->doorbell >= 0)
		return 0;
	return nes_ring_map(&qp->sq.ring, qp->verbs.qp.context->cmd_fd, info);
}

void nes_doorbell_close(struct nes_qp *qp)
{
	nes_ring_unmap(&qp->sq.ring);
	if (qp->doorbell >= 0)
		close(qp->doorbell);
}

/* This fails only once the device is gone, and then polling flushes the ring. */
void nes_doorbell_ring(struct nes_qp *qp)
{
	/* fsync() itself would make ibv_post_send() a cancellation point. */
	if (unlikely(qp->doorbell < 0))
		nes_qp_method(&qp->verbs.qp, NES_METHOD_QP_RING, 0, NULL, 0);
	else if (likely(qp->by_fsync))
		syscall(SYS_fsync, qp->doorbell);
	else
		ioctl(qp->doorbell, NES_SKSQ_RING, 0UL);
}
