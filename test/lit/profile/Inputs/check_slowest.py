"""check_slowest.py FILE: the samples labelled call=N are those of the request that the file `truth` ranks there."""

import json
import subprocess
import sys


def top(*options):
    return json.loads(subprocess.check_output(["nexus", "top", "--json", *options, sys.argv[1]]))


with open("truth") as lines:
    truth_ms = {name: float(ms) for name, ms in map(str.split, lines)}
whole = top()
totals = {function["name"]: function["total"] for function in whole["functions"]}
seen = []
for rank, call in enumerate(whole["calls"][0]["slowest"], 1):
    requests = [function for function in top(f"--label=call={rank}")["functions"] if function["name"] in truth_ms]
    assert len(requests) == 1, (rank, requests)
    name = requests[0]["name"]
    assert requests[0]["total"] == totals[name], f"some samples of {name} lack the label"
    # The program's own measure encloses the call.
    assert 0.5 * truth_ms[name] <= call["duration_ns"] / 1e6 <= 1.01 * truth_ms[name], (rank, name, call)
    seen.append(name)
assert len(set(seen)) == 10 and "request<13>" in seen, seen
assert top("--label=call=11")["total"] == 0
