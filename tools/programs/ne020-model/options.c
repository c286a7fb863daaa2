// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

#define MAX_FAULTS 16

/* A card, as far as the command line has described it */
struct draft {
	struct card_config config;
	const char *faults[MAX_FAULTS];
	unsigned int n_faults;
};

static const struct draft default_card = {
	.config = { .device_id = 0x0100, .revision = 5, .phy = 1, .ports = 1 },
};

static void print_usage(void)
{
	puts("usage: ne020-model [OPTION]... -- qemu-system-x86_64 [ARG]...\n"
	     "Start QEMU with a model of the NetEffect NE020 plugged in. The card's ports are\n"
	     "cabled to the netdevs wire, wire1, wire2...; give QEMU a link partner with\n"
	     "-device virtio-net-pci,netdev=wire. A driver's mistakes are reported, and fail\n"
	     "the run.\n\n"
	     "For a card:\n"
	     "  --revision 4|5        default 5\n"
	     "  --device-id ID        0100 (default) or 0110\n"
	     "  --phy TYPE            1 or cx4 (default), 2 or copper, 4 or argus, 5 or puma-1g,\n"
	     "                        6 or puma-10g, 7 or gladius, 8 or sfp, 9 or kr\n"
	     "  --ports 1|2|4         default 1\n"
	     "  --functions N         1 to 8; default one for each port\n"
	     "  --speed 1|10          in Gbit/s; default the PHY's\n"
	     "  --cold-phy            a PHY of type 4, 8 or 9 needs its whole set-up\n"
	     "  --handshake           the firmware accepts the iWARP handshake\n"
	     "  --power-management    the card has D3hot, and loses its state there\n"
	     "  --root-port           the card is below a root port with AER; needs q35\n"
	     "  --guess GUESS,...     where the real card is unknown, be harsher\n"
	     "  --fault FAULT         start with this fault; may be repeated\n"
	     "  --next-card           the options that follow are for one more card\n\n"
	     "For the run:\n"
	     "  --hub                 join all ports and the one netdev wire; unlike QEMU's\n"
	     "                        hub, this one keeps frames in order under load\n"
	     "  --trace[=FILE]        log register accesses, to standard error or FILE\n"
	     "  --counts FILE         keep the counts of frames and DMA in FILE\n"
	     "  --send-log FILE       log the address of every send fragment\n"
	     "  --receive-log FILE    log the address of every receive fragment\n"
	     "  --control FILE        when FILE appears, obey its lines, \"[cardN] FAULT\",\n"
	     "                        update the other files, and remove it\n"
	     "  --help, --version\n\n"
	     "Guesses:");
	card_list_guesses(stdout);
	puts("\nFaults:");
	card_list_faults(stdout);
}

/* @allowed has a bit for each value. */
static unsigned int choice(const char *option, uint32_t allowed,
			   const char *in_words)
{
	char *end;
	unsigned long value = strtoul(optarg, &end, 10);

	if (*end || value > 31 || !(allowed & BIT(value)))
		errx(2, "--%s must be %s, not '%s'", option, in_words, optarg);
	return value;
}

static unsigned int phy_type(void)
{
	static const char *const names[] = {
		[1] = "cx4",	 [2] = "copper",   [4] = "argus",
		[5] = "puma-1g", [6] = "puma-10g", [7] = "gladius",
		[8] = "sfp",	 [9] = "kr",
	};

	for (unsigned int type = 0; type < ARRAY_SIZE(names); type++)
		if (names[type] && !strcasecmp(optarg, names[type]))
			return type;
	return choice("phy", 0x3f6,
		      "1, 2, 4 to 9, or a name that --help lists");
}

static unsigned int device_id(void)
{
	char *end;
	unsigned long id = strtoul(optarg, &end, 16);

	if (*end || (id != 0x0100 && id != 0x0110))
		errx(2, "--device-id must be 0100 or 0110, not '%s'", optarg);
	return id;
}

static uint32_t guesses(void)
{
	char *list = allocated(strdup(optarg)), *rest = list;
	uint32_t found = 0;

	for (const char *name; (name = strtok_r(rest, ", ", &rest));) {
		if (!card_find_guess(name))
			errx(2, "--guess: '%s' is not one that --help lists",
			     name);
		found |= card_find_guess(name);
	}
	free(list);
	if (!found)
		errx(2, "--guess needs a name that --help lists");
	return found;
}

static FILE *open_output(const char *path)
{
	FILE *file = fopen(path, "we");

	if (!file)
		err(1, "cannot create %s", path);
	return file;
}

static void add_card(struct model *model, struct draft *draft)
{
	struct card_config *config = &draft->config;
	struct slot *slot = &model->slot[model->cards];

	if (model->cards == MAX_CARDS)
		errx(2, "at most %d cards fit", MAX_CARDS);
	config->number = model->cards++;
	if (!config->functions)
		config->functions = config->ports;
	if (!config->speed)
		config->speed = config->phy == 2 || config->phy == 5 ? 1 : 10;
	if (config->ports == 4 && config->speed == 10)
		errx(2,
		     "four ports need a 1G PHY: the card has two 10G serdes");
	slot->config = *config;
	slot->card = card_new(config, &model->host);
	slot->irq = -1;
	for (unsigned int i = 0; i < draft->n_faults; i++) {
		const char *problem = card_inject(slot->card, draft->faults[i]);

		if (problem)
			errx(2, "--fault %s: %s", draft->faults[i], problem);
	}
	*draft = default_card;
}

static void apply(struct model *model, struct draft *draft, int option)
{
	struct card_config *config = &draft->config;

	switch (option) {
	case 'r':
		config->revision = choice("revision", BIT(4) | BIT(5),
					  "4 or 5");
		break;
	case 'd':
		config->device_id = device_id();
		break;
	case 'y':
		config->phy = phy_type();
		break;
	case 'p':
		config->ports = choice("ports", BIT(1) | BIT(2) | BIT(4),
				       "1, 2 or 4");
		break;
	case 'F':
		config->functions = choice("functions", 0x1fe, "from 1 to 8");
		break;
	case 's':
		config->speed = choice("speed", BIT(1) | BIT(10), "1 or 10");
		break;
	case 'C':
		config->cold_phy = true;
		break;
	case 'H':
		config->handshake = true;
		break;
	case 'P':
		config->power_management = true;
		break;
	case 'R':
		config->root_port = true;
		break;
	case 'g':
		config->guesses |= guesses();
		break;
	case 'f':
		if (draft->n_faults == MAX_FAULTS)
			errx(2, "a card takes at most %d faults", MAX_FAULTS);
		draft->faults[draft->n_faults++] = optarg;
		break;
	case 'n':
		add_card(model, draft);
		break;
	case 'u':
		model->hub = true;
		break;
	case 't':
		model->host.trace = optarg ? open_output(optarg) : stderr;
		break;
	case 'c':
		model->counts = fileno(open_output(optarg));
		break;
	case 'l':
		model->host.send_log = open_output(optarg);
		break;
	case 'L':
		model->host.receive_log = open_output(optarg);
		break;
	case 'k':
		model->control = optarg;
		break;
	case 'h':
		print_usage();
		exit(0);
	case 'V':
		puts("ne020-model " NES_VERSION);
		exit(0);
	default:
		errx(2, "try --help");
	}
}

char **parse_options(struct model *model, int argc, char **argv)
{
	static const struct option options[] = {
		{ "revision", required_argument, NULL, 'r' },
		{ "device-id", required_argument, NULL, 'd' },
		{ "phy", required_argument, NULL, 'y' },
		{ "ports", required_argument, NULL, 'p' },
		{ "functions", required_argument, NULL, 'F' },
		{ "speed", required_argument, NULL, 's' },
		{ "cold-phy", no_argument, NULL, 'C' },
		{ "handshake", no_argument, NULL, 'H' },
		{ "power-management", no_argument, NULL, 'P' },
		{ "root-port", no_argument, NULL, 'R' },
		{ "guess", required_argument, NULL, 'g' },
		{ "fault", required_argument, NULL, 'f' },
		{ "next-card", no_argument, NULL, 'n' },
		{ "hub", no_argument, NULL, 'u' },
		{ "trace", optional_argument, NULL, 't' },
		{ "counts", required_argument, NULL, 'c' },
		{ "send-log", required_argument, NULL, 'l' },
		{ "receive-log", required_argument, NULL, 'L' },
		{ "control", required_argument, NULL, 'k' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	struct draft draft = default_card;
	int option;

	while ((option = getopt_long(argc, argv, "+", options, NULL)) != -1)
		apply(model, &draft, option);
	add_card(model, &draft);
	if (optind == argc)
		errx(2, "QEMU's command line must follow \"--\"; try --help");
	if (strcmp(argv[optind - 1], "--"))
		errx(2, "'%s' is not an option, and no \"--\" comes before it",
		     argv[optind]);
	return argv + optind;
}
