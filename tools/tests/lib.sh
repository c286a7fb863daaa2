# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# For the suites in tools/tests/suites. A suite is an executable script that
#  - names its kernels for "make test" in a line "# kernels: 6.12" ("host" for
#    no guest), joins "make test-debug" with "# test-debug: debug", and may add
#    more kernels for "make test-all": "# test-all: 6.1 newest";
#  - defines a function test_NAME for each test;
#  - ends with "run_here" or "run_in_guest [OPTIONS FOR tools/dev/vm/run]".
# A test runs under "set -e" in a subshell, in which $tmp is an empty folder.
# Its output is shown only if it fails. If the suite defines after_each, that
# runs after every test and can fail it. $T, a regular expression, picks tests.
# A call of "fail", or a program that crashes, fails the test even in a subshell
# whose status is lost. The suite prints TAP, plan first.

# shellcheck source=tools/dev/vm/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../dev/vm/lib.sh"
# shellcheck source=tools/tests/tap.sh
. "$top/tools/tests/tap.sh"
PATH=$top/build/bin:$PATH
suite=$(realpath "$0")

# verdict WORD: tell run_shell_test, from any of the test's subshells
verdict() {
	[[ ! ${verdicts-} ]] || echo "$1" >>"$verdicts"
}

fail() {
	echo "$*" >&2
	verdict failed
	exit 1
}

skip() {
	echo "$*"
	verdict skipped
	exit 77
}

# crashed STATUS: is it that of SIGILL, SIGABRT, SIGBUS, SIGFPE or SIGSEGV?
crashed() {
	[[ $1 == 13[24569] ]]
}

# same ACTUAL EXPECTED
same() {
	[[ $1 == "$2" ]] || fail "line ${BASH_LINENO[0]}: got '$1', expected '$2'"
}

# has TEXT REGEX
has() {
	[[ $1 =~ $2 ]] || fail "line ${BASH_LINENO[0]}: no '$2' in: $1"
}

# refuses REGEX COMMAND...: it must fail, with a message that matches
refuses() {
	local output status=0
	output=$(verdicts='' "${@:2}" 2>&1) || status=$?
	((status)) || fail "line ${BASH_LINENO[0]}: succeeded: ${*:2}"
	! crashed $status || fail "line ${BASH_LINENO[0]}: crashed: ${*:2}"
	[[ $output =~ $1 ]] || fail "line ${BASH_LINENO[0]}: no '$1' in: $output"
}

# await COMMAND...: wait until it succeeds, for $AWAIT_SECONDS or a minute
await() {
	local deadline=$((SECONDS + ${AWAIT_SECONDS:-60}))
	until "$@"; do
		((SECONDS < deadline)) || fail "line ${BASH_LINENO[0]}: waited in vain for: $*"
		sleep 0.05
	done
}

# c_tests PROGRAM: add the tests of a program that is built on harness/test.h,
# or of any command that takes "[--list] REGEX" and prints TAP
c_tests() {
	c_programs+=("$1")
}

# slow_tests REGEX: a plain "make test" or "make test-debug" leaves these to "make test-all"
slow_tests() {
	slow+=${slow:+|}$1
}
slow=

# without_slow: filter a list of names
without_slow() {
	if [[ ${NES_QUICK-} && $slow ]]; then
		grep -vE -- "$slow" || (($? == 1))
	else
		cat
	fi
}

# Fills shell_names and c_names (a list for each program), sets test_count, and
# counts in slow_count and other_count the matching tests that will not run.
list_tests() {
	local program names all matching
	all=$(declare -F | sed -n 's/^declare -f test_//p' | grep -E -- "${T-}") ||
		(($? == 1)) || fail "T is not a regular expression"
	shell_names=$(without_slow <<<"$all") c_names=() matching=$all
	for program in "${c_programs[@]}"; do
		names=$("$program" --list "${T-}") || fail "cannot run $program"
		[[ $names || ${T-} ]] || fail "$program has no tests"
		c_names+=("$(without_slow <<<"$names")")
		matching+=" $names"
		all+=" $(NES_TEST_ALL=1 "$program" --list "${T-}")"
	done
	test_count=$(wc -w <<<"$shell_names ${c_names[*]}")
	slow_count=$(($(wc -w <<<"$matching") - test_count))
	other_count=$(($(wc -w <<<"$all") - slow_count - test_count))
}

plan_tests() {
	tap_plan "$test_count"
	((!slow_count && !other_count)) ||
		echo "# left out: $slow_count slow, $other_count for other interfaces"
}

run_one() (
	set -eEo pipefail
	trap '! crashed $? || verdict failed; echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
	trap 'kill $(jobs -p) 2>/dev/null || :' EXIT
	"$1"
)

# run_shell_test NAME SCRATCH
run_shell_test() {
	local status start=$SECONDS verdicts=$2/verdicts
	: >"$verdicts"
	tmp=$2/$1
	mkdir "$tmp"
	run_one "test_$1" >"$2/log" 2>&1
	status=$?
	if declare -F after_each >/dev/null; then
		run_one after_each >>"$2/log" 2>&1
		# Not "||", which would turn "set -e" off inside.
		# shellcheck disable=SC2181
		(($? == 0)) || status=1
	fi
	case $status:$(sort -u "$verdicts") in
	0:) tap_result ok "$1 ($((SECONDS - start)) s)" ;;
	77:skipped) tap_result ok "$1 # SKIP $(tail -n 1 "$2/log")" ;;
	*) tap_result 'not ok' "$1" && tap_comment <"$2/log" ;;
	esac
}

run_here() {
	local n name pattern scratch
	list_tests
	plan_tests
	for n in "${!c_programs[@]}"; do
		pattern=${T-}
		[[ ! ${NES_QUICK-} || ! $slow ]] || pattern="^(${c_names[n]//$'\n'/|})\$"
		[[ ! ${c_names[n]} ]] || tap_include "${c_programs[n]}" "$pattern"
	done
	scratch=$(mktemp -d -p "${NES_GUEST:+/run}")
	chmod 755 "$scratch"
	for name in $shell_names; do
		run_shell_test "$name" "$scratch"
	done
	rm -rf "$scratch"
	((!tap_failures))
}

run_in_guest() {
	local seconds
	if [[ ${NES_GUEST-} ]]; then
		run_here
		return
	fi
	list_tests
	if ((!test_count)); then
		plan_tests
		return
	fi
	[[ ${KERNEL-} == debug ]] && seconds=2700 || seconds=900
	"$top/tools/dev/vm/run" -k "${KERNEL:-6.12}" -t $seconds --append rcupdate.rcu_expedited=1 "$@" \
		-- env T="${T-}" NES_QUICK="${NES_QUICK-}" "$suite"
}
