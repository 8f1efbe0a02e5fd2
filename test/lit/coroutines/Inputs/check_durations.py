"""check_durations.py FILE...: each function must have been called once, for as long as the file `truth` says.

The program tells NAME_least and NAME_most, in milliseconds by its own clock.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

truth = {name: float(value) for name, value in re.findall(r"^(\w+)=(\S+)$", Path("truth").read_text(), re.MULTILINE)}
functions = {name.removesuffix("_least") for name in truth if name.endswith("_least")}
assert functions
for file in sys.argv[1:]:
    report = json.loads(subprocess.check_output(["nexus", "top", "--json", file]))
    found = {entry["function"]: entry for entry in report["calls"]}
    for name in functions:
        least, most, entry = truth[name + "_least"], truth[name + "_most"], found[name]
        assert entry["calls"] == 1 and entry["total_ns"] == entry["max_ns"], (file, entry)
        # The counter's rate is known to a part in a few thousand, and a log has three decimals.
        assert least * 0.997 <= entry["max_ns"] / 1e6 <= most * 1.003, (file, least, most, entry)
