// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <regex.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "test.h"

#define SKIPPED 77
#define TEXT_SIZE (1 << 20)

static struct test {
	const char *name;
	void (*run)(void);
} tests[512];
static size_t test_count;

struct outcome {
	/* A check failed, perhaps in a child whose status nobody reads. */
	_Atomic bool failed;
	/* The test's function returned. */
	_Atomic bool finished;
	/* It called test_skip(). */
	_Atomic bool skipped;
};

/* Shared by all the processes of the running test */
static struct outcome *outcome;

void test_register(const char *name, void (*run)(void))
{
	CHECK(test_count < ARRAY_SIZE(tests));
	tests[test_count++] = (struct test){ name, run };
}

void test_fail(const char *file, int line, const char *format, ...)
{
	int saved = errno;
	va_list args;

	printf("%s:%d: ", file, line);
	errno = saved;
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	if (outcome)
		outcome->failed = true;
	exit(1);
}

void test_skip(const char *why)
{
	puts(why);
	outcome->skipped = true;
	exit(SKIPPED);
}

void test_equal(const char *file, int line, const char *text, long long actual,
		long long expected)
{
	if (actual != expected)
		test_fail(file, line, "%s is %lld, not %lld", text, actual,
			  expected);
}

uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

uint64_t real_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void test_wait(const char *file, int line, const char *text, uint64_t end)
{
	if (now_ms() > end)
		test_fail(file, line, "waited in vain for %s", text);
	usleep(500);
}

static const char *read_all(FILE *from, char *text)
{
	text[fread(text, 1, TEXT_SIZE - 1, from)] = 0;
	if (getc(from) != EOF)
		FAIL("the text is longer than %d bytes", TEXT_SIZE - 1);
	return text;
}

const char *sh(const char *format, ...)
{
	static char text[TEXT_SIZE];
	char *command;
	va_list args;
	FILE *pipe;

	va_start(args, format);
	CHECK(vasprintf(&command, format, args) > 0);
	va_end(args);
	pipe = popen(command, "re");
	CHECK(pipe);
	read_all(pipe, text);
	if (pclose(pipe))
		FAIL("failed: %s\n%s", command, text);
	free(command);
	return text;
}

const char *slurp(const char *format, ...)
{
	static char text[TEXT_SIZE];
	char path[256];
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file)
		FAIL("%s: %m", path);
	read_all(file, text);
	fclose(file);
	return text;
}

void spit(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		FAIL("%s: %m", path);
	close(fd);
}

void reap(pid_t pid)
{
	int status;

	EQUAL(waitpid(pid, &status, 0), pid);
	EQUAL(status, 0);
}

/* What a test may not leave changed. IPv6's own groups come and go unasked. */
static char *interface_state(void)
{
	char *state, *list, *line, *rest;
	size_t size;
	FILE *to = open_memstream(&state, &size);
	glob_t found;

	list = strdup(slurp("/proc/net/dev_mcast"));
	for (rest = list; (line = strsep(&rest, "\n"));)
		if (!strstr(line, " 3333ff") && !strstr(line, " 3333000000"))
			fprintf(to, "%s\n", line);
	free(list);

	CHECK(!glob("/sys/class/net/*/flags", 0, NULL, &found));
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (strtol(slurp("%s", found.gl_pathv[i]), NULL, 0) &
		    (IFF_PROMISC | IFF_ALLMULTI))
			fprintf(to, "%s: promiscuous or allmulti\n",
				found.gl_pathv[i]);
	globfree(&found);
	fclose(to);
	return state;
}

/* The test's other processes, killed with it, may take a moment to go. */
static bool state_returns(const char *before, int log)
{
	uint64_t end = now_ms() + PATIENCE_MS;

	for (;; usleep(10000)) {
		char *after = interface_state();
		bool same = !strcmp(before, after);

		if (!same && now_ms() > end)
			dprintf(log, "before the test:\n%safter:\n%s", before,
				after);
		free(after);
		if (same || now_ms() > end)
			return same;
	}
}

static void __attribute__((noreturn))
run_in_child(const struct test *test, int log)
{
	pid_t self = getpid();

	setpgid(0, 0);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	alarm(240);
	test->run();
	if (getpid() == self)
		outcome->finished = true;
	exit(outcome->failed);
}

/* Returns 0, SKIPPED, or any other value for a failure. */
static int run_isolated(const struct test *test, int log)
{
	char *before = interface_state();
	int status;
	pid_t pid;

	outcome = mmap(NULL, sizeof(*outcome), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (outcome == MAP_FAILED)
		err(2, "mmap");
	pid = fork();
	CHECK(pid >= 0);
	if (!pid)
		run_in_child(test, log);
	EQUAL(waitpid(pid, &status, 0), pid);
	kill(-pid, SIGKILL);
	if (WIFSIGNALED(status))
		dprintf(log, "%s\n", strsignal(WTERMSIG(status)));
	status = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
	if (status == SKIPPED && (outcome->failed || !outcome->skipped))
		status = 1;
	if (!status && !outcome->finished) {
		dprintf(log, "the test exited before its end\n");
		status = 1;
	}
	if (!state_returns(before, log))
		status = 1;
	munmap(outcome, sizeof(*outcome));
	outcome = NULL;
	free(before);
	return status;
}

/* Prints the test's TAP line, and returns whether it failed. */
static bool run_test(const struct test *test, size_t number)
{
	int log = memfd_create("log", 0);
	uint64_t start = now_ms();
	int status = run_isolated(test, log);
	char *text = (char *)slurp("/proc/self/fd/%d", log), *line;

	close(log);
	if (!status) {
		printf("ok %zu - %s (%.1f s)\n", number, test->name,
		       (now_ms() - start) / 1000.0);
	} else if (status == SKIPPED) {
		printf("ok %zu - %s # SKIP %s\n", number, test->name,
		       strsep(&text, "\n"));
	} else {
		printf("not ok %zu - %s\n", number, test->name);
		while ((line = strsep(&text, "\n")) && (text || *line))
			printf("# %s\n", line);
	}
	return status && status != SKIPPED;
}

/*
 * "veth_" tests make their own interfaces, and "nic_" tests need real queues.
 * lib.sh lists with NES_TEST_ALL, to count those that do not apply.
 */
static bool applies(const struct test *test)
{
	const char *other = getenv("NES_TEST_TX") ? "veth_" : "nic_";

	return getenv("NES_TEST_ALL") ||
	       strncmp(test->name, other, strlen(other));
}

int main(int argc, char **argv)
{
	bool list = argc > 1 && !strcmp(argv[1], "--list"), failed = false;
	const char *pattern = argc > 1 + list ? argv[1 + list] : "";
	size_t planned = 0;
	regex_t wanted;

	setvbuf(stdout, NULL, _IONBF, 0);
	if (regcomp(&wanted, pattern, REG_EXTENDED | REG_NOSUB))
		errx(2, "not a regular expression: %s", pattern);
	for (size_t i = 0; i < test_count; i++)
		if (applies(&tests[i]) &&
		    !regexec(&wanted, tests[i].name, 0, NULL, 0))
			tests[planned++] = tests[i];

	for (size_t i = 0; i < planned; i++)
		if (list)
			puts(tests[i].name);
		else
			failed |= run_test(&tests[i], i + 1);
	/* The plan comes last, so that a passing test's output begins with "ok". */
	if (!list)
		printf("1..%zu\n", planned);
	return failed;
}
