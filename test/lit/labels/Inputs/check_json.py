"""Checks the JSON of growth_and_diff.cpp."""
import json
from pathlib import Path

growth = {row["function"]: row.get("growth") for row in json.loads(Path("top.json").read_text())["calls"]}
assert abs(growth["linear"] - 1) <= 0.15 and abs(growth["quadratic"] - 2) <= 0.15, growth
assert growth["constant"] is None and growth["route"] is None, growth

diff = json.loads(Path("diff.json").read_text())
total = diff["total"]
assert abs(total["change"] - (total["new"] / total["base"] - 1)) < 1e-9 and total["noise"] is False, total
# With --mine, memset's time is that of its caller.
hottest = diff["functions"][0]
assert "main" in hottest["name"] or "route" in hottest["name"], hottest
assert hottest["self"]["new"] > 2 * hottest["self"]["base"] > 0, hottest
assert not any("memset" in row["name"] for row in diff["functions"]), diff["functions"]

route = next(row for row in diff["calls"] if row["function"] == "route")
assert (route["base"], route["new"], route["change"]) == (6, 15, 1.5) and route["p50"]["base"] > 15e6, route
assert [(row["value"], row["base"], row["new"]) for row in diff["by"]] == [("/slower", 3, 12), ("/same", 3, 3)]
assert [(row["measure"], row["function"], row["limit"]) for row in diff["failed"]] == [("calls", "route", 0.5)]
