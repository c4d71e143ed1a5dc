# SPDX-License-Identifier: GPL-2.0
#
# Turn Documentation/counters.rst into initialisers of struct catalog_entry.

function flush() {
	if (name == "")
		return
	if (part["meaning"] == "" || part["check"] == "") {
		print FILENAME ": " name " lacks a meaning or a check" >"/dev/stderr"
		failed = 1
	}
	printf "{ \"%s\", \"%s\", \"%s\", \"%s\", \"%s\", \"%s\" },\n",
	       name, group, kind, unit, part["meaning"], part["check"]
	name = ""
}

/^=+$/ { group = previous }
{ previous = $0 }

/^[a-z0-9_]+ : [a-z]+ : [a-z]+$/ {
	flush()
	name = $1; kind = $3; unit = $5
	part["meaning"] = part["check"] = ""
	into = "meaning"
	next
}

name != "" && /^  / {
	if ($1 == "Check")
		into = "check"
	sub(/^ +/, "")
	gsub(/``/, "")
	gsub(/"/, "\\\"")
	part[into] = part[into] (part[into] == "" ? "" : " ") $0
	next
}

{ flush() }

END {
	flush()
	exit failed
}
