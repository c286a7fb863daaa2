# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# A line for each value in $expected that the same frame of the input lacks.
# Both are lists of frames.

def differences($want; $at):
	. as $got
	| if ($want | type) == "object" and type == "object"
	     or ($want | type) == "array" and type == "array" and length == ($want | length)
	then ($want | keys[]) as $key | .[$key] | differences($want[$key]; "\($at).\($key)")
	elif . == $want then empty
	else "\($at) is \($got | tojson), expected \($want | tojson)"
	end;

if length != ($expected | length) or length == 0
then "\(length) frames, expected \($expected | length)"
else differences($expected; "frames")
end
