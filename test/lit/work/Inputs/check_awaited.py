"""Checks that each call of awaited.cpp's `handle`, and each value of its label, has 15 units of work."""

import json
import sys

report = json.load(sys.stdin)
calls = {each["function"]: each for each in report["calls"]}
parts = [*calls["handle"]["slowest"], *(row for row in report["by"] if row["calls"] and row["function"] == "handle")]
units = [round(part["work"] / calls["reference"]["work"], 2) for part in parts]
assert units == [15] * 4, units
