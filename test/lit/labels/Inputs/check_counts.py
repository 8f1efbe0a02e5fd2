"""Holds the profiles of counts.cpp against what that program does."""
import json
import subprocess


def top(profile, key):
    return json.loads(subprocess.check_output(["nexus", "top", "--json", "--by", key, profile]))


for profile in "timed.pb", "untimed.pb", "slow.pb":
    for key, expected in (("shard", {str(n): 80 for n in range(1000)}),
                          ("name", {"a name of some thirty bytes, 0": 40_000, "b": 40_000}),
                          ("outcome", {"miss": 20_000, "hit": 20_000})):
        report = top(profile, key)
        assert {row["value"]: row["calls"] for row in report["by"]} == expected, (profile, key, report["by"][:5])
    if profile == "untimed.pb":
        continue
    report = top(profile, "name")
    function, rows = report["calls"][0], report["by"]
    assert abs(sum(row["total_ns"] for row in rows) - function["total_ns"]) < 100, (function, rows)
    assert max(row["max_ns"] for row in rows) == function["max_ns"], (function, rows)
    assert min(row["min_ns"] for row in rows) == function["min_ns"], (function, rows)
    assert sum(row.get("kept", 0) for row in rows) == function.get("kept", 0), (function, rows)

report = top("many.pb", "id")
counts = {row["value"]: row["calls"] for row in report["by"]}
assert counts == {**{str(n): 1 for n in range(1000)}, "[other]": 999_000}, len(counts)
slowest = report["calls"][0]["slowest"]
assert {"id": "777777", "text": "request 777777"} in [call["labels"] for call in slowest], slowest
assert all(call["labels"]["text"] == "request " + call["labels"]["id"] for call in slowest), slowest
