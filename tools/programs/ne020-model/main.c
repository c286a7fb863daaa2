// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ne020-model: play NE020 cards for a QEMU that this program starts */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "model.h"

#define SECOND (1000 * MILLISECOND)
#define CONTROL_PERIOD (20 * MILLISECOND)
#define REPORT_PERIOD (200 * MILLISECOND)
#define VIOLATIONS_SHOWN 100

enum {
	SIGNALS,
	QTEST,
	FIRST_CARD
};

static struct model model = { .counts = -1, .monitor = -1 };
static unsigned long violations;

static void report_violation(unsigned int card, const char *text)
{
	if (++violations <= VIOLATIONS_SHOWN)
		warnx("card%u: violation: %s", card, text);
}

static bool transmit(unsigned int card, unsigned int port, const void *frame,
		     size_t length)
{
	if (model.hub)
		return hub_from_port(&model, card, port, frame, length);
	return wire_send(&model.slot[card].wire[port], frame, length);
}

static bool has_room(unsigned int card, unsigned int port)
{
	return model.hub || wire_has_room(&model.slot[card].wire[port]);
}

static void deliver(struct slot *slot, unsigned int port, const void *frame,
		    size_t length)
{
	if (model.hub)
		hub_from_wire(&model, frame, length);
	else
		card_receive(slot->card, port, frame, length);
}

static uint64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static int catch_signals(void)
{
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0)
		err(1, "cannot catch signals");
	return fd;
}

/* Passes a signal on; returns QEMU's exit status once it has one, and -1 until then. */
static int take_signal(int fd, pid_t qemu)
{
	struct signalfd_siginfo info;
	int status;

	if (read(fd, &info, sizeof(info)) == sizeof(info) &&
	    info.ssi_signo != SIGCHLD)
		kill(qemu, info.ssi_signo);
	if (waitpid(qemu, &status, WNOHANG) != qemu)
		return -1;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static struct pollfd *watch_slot(const struct slot *slot, struct pollfd *fd)
{
	for (unsigned int f = 0; f < slot->config.functions; f++)
		*fd++ = (struct pollfd){ .fd = slot->proxy[f],
					 .events = POLLIN };
	for (const struct wire *wire = slot->wire;
	     wire < slot->wire + slot->config.ports; wire++)
		*fd++ = (struct pollfd){
			wire->fd, POLLIN | (wire->out.head ? POLLOUT : 0), 0
		};
	return fd;
}

static struct pollfd *serve_slot(struct slot *slot, struct pollfd *fd,
				 uint64_t now)
{
	for (unsigned int f = 0; f < slot->config.functions; f++, fd++)
		if (fd->revents)
			proxy_serve(&model, slot, f);
	for (unsigned int port = 0; port < slot->config.ports; port++, fd++) {
		struct wire *wire = &slot->wire[port];
		bool had_room = wire_has_room(wire);

		if (fd->revents & POLLOUT)
			wire_flush(wire, now);
		if (fd->revents & ~POLLOUT)
			wire_receive(slot, port, deliver);
		wire_advance(wire, now);
		if (!had_room && wire_has_room(wire))
			card_resume_sends(slot->card);
	}
	return fd;
}

static void wait_for_work(struct pollfd *fds, uint64_t deadline)
{
	struct pollfd *end = fds + FIRST_CARD;
	uint64_t now = clock_now(), wait;

	fds[QTEST] = (struct pollfd){ .fd = interrupt_fd(), .events = POLLIN };
	for (unsigned int i = 0; i < model.cards; i++) {
		uint64_t due = card_deadline(model.slot[i].card);

		end = watch_slot(&model.slot[i], end);
		deadline = MIN(deadline, due);
	}
	wait = deadline > now ? deadline - now : 0;
	if (ppoll(fds, end - fds,
		  &(struct timespec){ wait / SECOND, wait % SECOND },
		  NULL) < 0 &&
	    errno != EINTR)
		err(1, "cannot wait for QEMU");
}

static int serve(int signals, pid_t qemu)
{
	struct pollfd
		fds[FIRST_CARD + MAX_CARDS * (MAX_FUNCTIONS + MAX_PORTS)] = {
			[SIGNALS] = { .fd = signals, .events = POLLIN },
		};
	uint64_t control_due = 0, report_due = 0;
	int status = -1;

	while (status < 0) {
		struct pollfd *fd = fds + FIRST_CARD;
		uint64_t now;

		wait_for_work(fds, model.hub_queue.head ? 0 : control_due);
		now = clock_now();
		if (fds[QTEST].revents)
			interrupt_drain();
		for (unsigned int i = 0; i < model.cards; i++)
			card_advance(model.slot[i].card, now);
		for (unsigned int i = 0; i < model.cards; i++)
			fd = serve_slot(&model.slot[i], fd, now);
		hub_run(&model);
		if (now >= control_due) {
			obey_control_file(&model);
			control_due = now + CONTROL_PERIOD;
		}
		if (now >= report_due) {
			write_reports(&model);
			report_due = now + REPORT_PERIOD;
		}
		interrupt_update_lines(&model, false);
		if (fds[SIGNALS].revents)
			status = take_signal(signals, qemu);
	}
	return status;
}

int main(int argc, char **argv)
{
	int signals, qtest, status;
	pid_t qemu;

	model.host.msi = interrupt_message;
	model.host.transmit = transmit;
	model.host.has_room = has_room;
	model.host.violation = report_violation;
	argv = parse_options(&model, argc, argv);
	write_reports(&model);
	signals = catch_signals();
	qemu = qemu_start(&model, argv, &qtest);
	interrupt_init(qtest);
	if (model.monitor >= 0) {
		aer_init(model.monitor);
		model.host.report_aer = aer_report;
	}
	status = serve(signals, qemu);
	write_reports(&model);
	if (violations)
		warnx("%lu violation%s", violations,
		      violations == 1 ? "" : "s");
	return status ? status : violations || model.failed;
}
