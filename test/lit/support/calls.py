"""calls.py PROFILE...: prints "COUNT NAME" for each annotated function, sorted by name."""

import json
import subprocess
import sys

report = json.loads(subprocess.check_output(["nexus", "top", "--json", *sys.argv[1:]]))
for entry in sorted(report["calls"], key=lambda entry: entry["function"]):
    print(entry["calls"], entry["function"])
