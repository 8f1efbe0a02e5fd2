"""same_durations.py PROFILE TRACE: both must show the same calls of their one function."""

import json
import subprocess
import sys

profile, trace = (json.loads(subprocess.check_output(["nexus", "top", "--json", file]))["calls"][0]
                  for file in sys.argv[1:])
assert profile["calls"] == trace["calls"], (profile, trace)
for key in ["total_ns", "p90_ns", "p99_ns"]:
    assert abs(profile[key] - trace[key]) <= 0.03 * profile[key], (key, profile, trace)
