"""Checks the JSON that `nexus top` prints for whose.cpp, in units of the work of its function `reference`."""

import json
import sys

report = json.load(sys.stdin)
calls = {each["function"]: each for each in report["calls"]}


def check(found, expected):
    units = {name: round(work / calls["reference"]["work"], 2) for name, work in found.items() if name in expected}
    assert units == expected, units


if sys.argv[1:] == ["by"]:
    check({(row["function"], row["value"]): row["work"] for row in report["by"] if row["calls"]},
          {("carries", "1"): 6, ("relabels", "1"): 4, ("relabels", "3"): 3, ("untimed", "1"): 2, ("untimed", "2"): 2,
           ("moves", "1"): 4})
else:
    check({name: each["work"] for name, each in calls.items()},
          {"recursive": 3, "throws": 2, "jumps": 3, "has_scope": 2, "carries": 6, "relabels": 7, "untimed": 4,
           "moves": 4, "exits": 4})
    check({name: max(call["work"] for call in each["slowest"]) for name, each in calls.items() if "slowest" in each},
          {"throws": 2, "jumps": 3, "carries": 6, "relabels": 3, "moves": 4, "exits": 4})
    assert 0 < calls["inner"]["work"] == calls["inner_alone"]["work"] <= 30, (calls["inner"], calls["inner_alone"])
    assert calls["outer"]["work"] > 3_000_000
