"""lines_agree_with_pprof.py FILE PREFIX: `top --lines` gives each line the values of `go tool pprof -lines`, and so
does `list` for the functions whose names start with PREFIX, against `-list`. `--mine` keeps the total."""

import collections
import json
import os
import re
import subprocess
import sys

path, prefix = sys.argv[1:]


def nexus(*arguments):
    return subprocess.check_output(["nexus", *arguments, "--type=samples", path], text=True)


def pprof(*arguments):
    command = ["go", "tool", "pprof", "-nodefraction=0", "-symbolize=none", "-sample_index=samples"]
    return subprocess.check_output([*command, *arguments, path], text=True)


ours = json.loads(nexus("top", "--lines", "--json"))
found = {
    (row["function"], os.path.normpath(row["file"]), row["line"]): (row["self"], row["total"])
    for row in ours["lines"]
    if row["line"]
}
report = pprof("-top", "-lines")
rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+%  (.*) (\S+):(\d+)(?: \(.*inline\))?$", report, re.M)
theirs = {(name, os.path.normpath(file), int(line)): (int(flat), int(cum)) for flat, cum, name, file, line in rows}
assert len(theirs) >= 3 and found == theirs, set(found.items()) ^ set(theirs.items())


def listed(text, separator):
    """Counts each line that has samples: its self, total, number and text."""
    lines = re.findall(rf"^ *([\d,]+|\.) +([\d,]+) +(\d+){separator}(.*)$", text, re.M)
    return collections.Counter((*(cell.replace(",", "") for cell in line[:3]), *line[3].split()) for line in lines)


ours_listed = listed(nexus("list", prefix + "*"), "  ")
theirs_listed = listed(pprof("-list", "^" + re.escape(prefix)), ":")
assert theirs_listed and ours_listed == theirs_listed, (ours_listed, theirs_listed)

mine = json.loads(nexus("top", "--mine", "--lines", "--json"))
for key in "functions", "lines":
    assert sum(row["self"] for row in mine[key]) == mine["total"] == ours["total"], key
