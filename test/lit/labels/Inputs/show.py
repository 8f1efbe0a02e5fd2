"""show.py PROFILE [KEY...]: prints the calls of each value of each key, or else the labels of the slowest calls."""
import json
import subprocess
import sys


def top(*options):
    return json.loads(subprocess.check_output(["nexus", "top", "--json", *options, sys.argv[1]]))


lines = []
for key in sys.argv[2:]:
    lines += [f"{row['function']} {key}={row['value']} calls={row['calls']}" for row in top("--by", key)["by"]]
for function in [] if sys.argv[2:] else top()["calls"]:
    for call in function["slowest"]:
        labels = [f"{key}={value}" for key, value in call["labels"].items()]
        lines.append(" ".join([function["function"], *labels, *([f"size={call['size']}"] if "size" in call else [])]))
print("\n".join(sorted(lines)))
