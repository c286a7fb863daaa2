# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# For the suites of nes-dump and nes-inject

# shellcheck source=tools/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# exits STATUS REGEX COMMAND...: it must end so, and have said so
exits() {
	local output status=0
	output=$("${@:3}" 2>&1) || status=$?
	[[ $status == "$1" && $output =~ $2 ]] ||
		fail "line ${BASH_LINENO[0]}: expected status $1 and '$2', got $status and: $output"
}
