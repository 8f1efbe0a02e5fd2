"""agrees_with_pprof.py FILE [TYPE]: `nexus top` and `go tool pprof -top` give each function the same values."""

import json
import re
import subprocess
import sys

path, *chosen = sys.argv[1:]
ours = json.loads(subprocess.check_output(["nexus", "top", "--json", path, *(f"--type={name}" for name in chosen)]))
unit = {"nanoseconds": "ns", "bytes": "B"}.get(ours["unit"], "minimum")
command = ["go", "tool", "pprof", "-top", "-nodefraction=0", "-symbolize=none", f"-unit={unit}"]
report = subprocess.check_output([*command, *(f"-sample_index={name}" for name in chosen), path], text=True)

row = re.compile(r"^ *(-?\d+)\w* +\S+% +\S+% +(-?\d+)\w* +\S+%  (.*?)(?: \((?:partial-)?inline\))?$", re.MULTILINE)
theirs = {name: (int(flat), int(cumulative)) for flat, cumulative, name in row.findall(report)}
found = {function["name"]: (function["self"], function["total"]) for function in ours["functions"]}
assert len(theirs) >= 3, report
assert found == theirs, set(found.items()) ^ set(theirs.items())
assert ours.get("shares_of", ours["total"]) == int(re.search(r"of (\d+)\w* total", report)[1]), report
