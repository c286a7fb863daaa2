// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* QEMU's command line, and its start */
#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "model.h"

#define FIRST_CHASSIS 200 /* clear of those that users give their own ports */

struct command {
	char **argv;
	size_t argc;
	int child_fds[2 + MAX_CARDS * (MAX_FUNCTIONS + MAX_PORTS)];
	size_t n_child_fds;
	const char *memory, *tcg_options;
};

static void __attribute__((format(printf, 2, 3)))
add(struct command *command, const char *format, ...)
{
	va_list args;

	command->argv = allocated(
		reallocarray(command->argv, command->argc + 2, sizeof(char *)));
	va_start(args, format);
	if (vasprintf(&command->argv[command->argc++], format, args) < 0)
		err(1, "cannot build QEMU's command line");
	va_end(args);
	command->argv[command->argc] = NULL;
}

/* Makes a socket pair; returns QEMU's end. */
static int connect_to(struct command *command, int *ours)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) ||
	    fcntl(pair[0], F_SETFD, FD_CLOEXEC))
		err(1, "cannot make a socket pair");
	*ours = pair[0];
	command->child_fds[command->n_child_fds++] = pair[1];
	return pair[1];
}

/* QEMU takes one dash or two. */
static bool is_option(const char *arg, const char *name)
{
	return arg[0] == '-' && !strcmp(arg + 1 + (arg[1] == '-'), name);
}

/* Finds "key=" in a list of properties. */
static const char *property(const char *list, const char *key)
{
	for (const char *at = strstr(list, key); at; at = strstr(at + 1, key))
		if (at == list || at[-1] == ',')
			return at;
	return NULL;
}

static void note_memory(struct command *command, const char *list)
{
	const char *size = property(list, "size=");

	if (size)
		command->memory = size + strlen("size=");
	else if (list[strcspn(list, "=,")] != '=')
		command->memory = list;
}

static void note_accelerator(struct command *command, const char *name)
{
	if (!strncmp(name, "accel=", strlen("accel=")))
		name += strlen("accel=");
	if (!strncmp(name, "tcg,", strlen("tcg,")))
		command->tcg_options = name + strlen("tcg");
	else if (!strstr(name, "tcg"))
		warnx("the card works only under emulation: using TCG");
}

/* Passes a -machine option on, without its accelerator. */
static void add_machine(struct command *command, const char *list)
{
	const char *accel = property(list, "accel="), *rest;

	if (property(list, "memory-backend="))
		errx(2,
		     "the model supplies the guest's memory: give its size with -m alone");
	if (!accel) {
		add(command, "-machine");
		add(command, "%s", list);
		return;
	}
	rest = strchrnul(accel, ',');
	if (!memmem(accel, rest - accel, "tcg", strlen("tcg")))
		note_accelerator(command, "kvm");
	if (accel == list && !*rest)
		return;
	add(command, "-machine");
	if (accel == list)
		add(command, "%s", rest + 1);
	else
		add(command, "%.*s%s", (int)(accel - list - 1), list, rest);
}

static void add_user_arguments(struct command *command, char **argv)
{
	for (; *argv; argv++) {
		const char *value = argv[1];

		if (is_option(*argv, "mem-path") || is_option(*argv, "numa") ||
		    is_option(*argv, "daemonize"))
			errx(2, "QEMU's %s cannot be used with the model",
			     *argv);
		if (is_option(*argv, "enable-kvm")) {
			note_accelerator(command, "kvm");
		} else if (value && is_option(*argv, "accel")) {
			note_accelerator(command, *++argv);
		} else if (value && (is_option(*argv, "machine") ||
				     is_option(*argv, "M"))) {
			add_machine(command, *++argv);
		} else {
			if (value && is_option(*argv, "m"))
				note_memory(command, value);
			add(command, "%s", *argv);
			if (value && is_option(*argv, "append"))
				add(command, "%s", *++argv);
		}
	}
}

static bool is_mentioned(char **argv, const char *netdev)
{
	for (; *argv; argv++)
		for (const char *at = strstr(*argv, netdev); at;
		     at = strstr(at + 1, netdev))
			if (!isalnum((unsigned char)at[strlen(netdev)]))
				return true;
	return false;
}

/* QEMU warns of a netdev with no peer, so only the first is made unasked. */
static void add_wire(struct command *command, char **argv, struct wire *wire,
		     unsigned int number, bool hub)
{
	char id[16] = "wire";

	if (number)
		snprintf(id, sizeof(id), "wire%u", number);
	wire->fd = -1;
	if (number && (hub || !is_mentioned(argv, id)))
		return;
	add(command, "-netdev");
	add(command, "socket,id=%s,fd=%d", id, connect_to(command, &wire->fd));
}

/* Above 5 GT/s Linux waits after a reset for a link status that QEMU does not set. */
static void add_root_port(struct command *command, struct model *model,
			  unsigned int card)
{
	add(command, "-device");
	add(command,
	    "pcie-root-port,id=" ROOT_PORT_ID
	    ",addr=%x,chassis=%u,hotplug=off,x-speed=2_5,x-width=8",
	    card, FIRST_SLOT + card, FIRST_CHASSIS + card);
	if (model->monitor >= 0)
		return;
	add(command, "-chardev");
	add(command, "socket,id=ne020-qmp,fd=%d",
	    connect_to(command, &model->monitor));
	add(command, "-mon");
	add(command, "chardev=ne020-qmp,mode=control");
}

static void add_cards(struct command *command, struct model *model, char **argv)
{
	unsigned int wires = 0;

	for (struct slot *slot = model->slot; slot < model->slot + model->cards;
	     slot++) {
		const struct card_config *config = &slot->config;
		char place[48];

		if (config->root_port) {
			add_root_port(command, model, config->number);
			snprintf(place, sizeof(place),
				 "bus=" ROOT_PORT_ID ",addr=0", config->number);
		} else {
			snprintf(place, sizeof(place), "addr=%x",
				 FIRST_SLOT + config->number);
		}
		for (unsigned int f = 0; f < config->functions; f++) {
			add(command, "-device");
			add(command,
			    "x-pci-proxy-dev,id=ne020-%u-%u,%s.%u,multifunction=%s,fd=%d",
			    config->number, f, place, f,
			    config->functions > 1 ? "on" : "off",
			    connect_to(command, &slot->proxy[f]));
		}
		for (unsigned int port = 0; port < config->ports; port++)
			add_wire(command, argv, &slot->wire[port], wires++,
				 model->hub);
	}
}

static void add_plumbing(struct command *command, int *qtest)
{
	int length = strcspn(command->memory, ",");
	bool bare = length &&
		    isdigit((unsigned char)command->memory[length - 1]);

	/* The proxy drops QEMU's big lock during an access, and a second CPU must not enter it. */
	add(command, "-accel");
	add(command, "tcg%s,thread=single", command->tcg_options);
	add(command, "-object");
	add(command, "memory-backend-memfd,id=ne020-ram,share=on,size=%.*s%s",
	    length, command->memory, bare ? "M" : "");
	add(command, "-machine");
	add(command, "memory-backend=ne020-ram");
	add(command, "-chardev");
	add(command, "socket,id=ne020-qtest,fd=%d", connect_to(command, qtest));
	add(command, "-object");
	add(command, "qtest,id=ne020-interrupts,chardev=ne020-qtest,log=none");
}

pid_t qemu_start(struct model *model, char **argv, int *qtest)
{
	struct command command = { .memory = "128", .tcg_options = "" };
	sigset_t none;
	pid_t pid;

	add(&command, "%s", argv[0]);
	add_cards(&command, model, argv + 1);
	add_user_arguments(&command, argv + 1);
	add_plumbing(&command, qtest);
	pid = fork();
	if (pid < 0)
		err(1, "cannot start %s", argv[0]);
	if (!pid) {
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execvp(argv[0], command.argv);
		warn("cannot run %s", argv[0]);
		_exit(1);
	}
	while (command.n_child_fds)
		close(command.child_fds[--command.n_child_fds]);
	while (command.argc)
		free(command.argv[--command.argc]);
	free(command.argv);
	return pid;
}
