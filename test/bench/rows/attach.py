"""What `nexus attach` takes from a CPU-bound thread, beside perf with frame pointers and with copies of the stack."""

import sys

from figures import Figure, Line, Results, Trial, listing
from rows.slowdown import perf_record, perf_works
from tree import PROGRAMS, Tree, options
from turns import Player, in_turns

ROUNDS = 7
TURNS = 120
HZ = 1000
# The shell becomes the program, and the profile goes on across that.
ATTACHED = f'"$0" attach --hz {HZ} -o attached.pb $$ > /dev/null & sleep 0.3; exec "$1"'
CHAIN, COPY = "`perf record -g`", "`perf record --call-graph dwarf`"


def trials(tree: Tree) -> list[Trial]:
    program = tree.compile("attached", PROGRAMS / "slowdown.cpp", "-g", *tree.flags)
    off = options("profile=off")
    players = {"base": Player([program], off, ["own"]),
               "Nexus": Player(["sh", "-c", ATTACHED, tree.nexus, program], off, ["own"])}
    if perf_works(tree):
        players[CHAIN] = Player([*perf_record(HZ), program], off, ["own"])
        players[COPY] = Player([*perf_record(HZ), "--call-graph=dwarf", "--output=dwarf.data", program], off, ["own"])
    measure = in_turns(tree, players, TURNS)

    def trial() -> dict[str, float]:
        (tree.work / "attached.pb").unlink(missing_ok=True)
        times = measure()
        samples = tree.top("attached.pb")["samples"]
        if samples < 0.5 * TURNS * times["base:own"] / 1e9 * HZ:
            sys.exit(f"bench: `nexus attach` took only {samples} samples")
        return times

    return [trial]


def lines(results: Results) -> list[Line]:
    def slowdown(tool: str) -> Figure:
        return results[f"{tool}:own"].percent_above(results["base:own"])

    ours, chain, copy = (slowdown(tool) for tool in ("Nexus", CHAIN, COPY))
    measure = "slowdown of a CPU-bound program under `nexus attach` at 1 kHz"
    return [
        Line(measure, ours, "%", listing({CHAIN: chain}, "%"), "1.25× that",
             ours.median <= 1.25 * chain.median if chain.values else None),
        Line("the same, beside perf's copies of the stack", ours, "%", listing({COPY: copy}, "%"), "less than that",
             ours.median < copy.median if copy.values else None),
    ]
