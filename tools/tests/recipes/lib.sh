# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# For the suites that run the recipes of testing-programs.md

# shellcheck source=tools/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

page=$top/Documentation/testing-programs.md

# Write each block that begins with "# NAME.sh" to that file, and any other block
# to the end of "HEADING.commands".
extract_recipes() {
	awk '/^```$/ { file = "" }
		/^##? / && !file { heading = $0; sub(/^#* /, "", heading) }
		file { print >file }
		/^```sh$/ {
			getline
			file = /^# [a-z]+\.sh$/ ? $2 : heading ".commands"
			print >file
		}' "$page"
}
