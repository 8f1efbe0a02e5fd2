"""What `nexus run` takes from a CPU-bound program: by default in a long run, and at a fixed rate beside perf."""

from figures import Line, Results, Trial, listing
from rows.slowdown import perf_record, perf_works
from tree import PROGRAMS, Tree
from turns import Player, in_turns

ROUNDS = 1  # One takes most of a minute.
TURNS = 80
LONG_RUN_SECONDS = 30
HZ = 1000


def trials(tree: Tree) -> list[Trial]:
    program = tree.compile("whole", PROGRAMS / "slowdown.cpp", "-g", "-fno-omit-frame-pointer")
    players = {
        "defaults": Player([tree.nexus, "run", "-o", "long.pb", program], {}, ["long"], "long.pb", LONG_RUN_SECONDS),
        "base": Player([program], {}, ["long"]),
        "fixed": Player([tree.nexus, "run", "--hz", str(HZ), "-o", "fixed.pb", program], {}, ["long"], "fixed.pb"),
    }
    if perf_works(tree):
        players["perf"] = Player([*perf_record(HZ), program], {}, ["long"])
    return [in_turns(tree, players, TURNS)]


def lines(results: Results) -> list[Line]:
    defaults, fixed, perf = (results[f"{label}:long"].percent_above(results["base:long"])
                             for label in ["defaults", "fixed", "perf"])
    beside = listing({"perf at 1 kHz": perf}, "%")
    return [
        Line(f"slowdown of a CPU-bound program by default, from its {LONG_RUN_SECONDS}th second on", defaults, "%",
             beside, "0.5%, and half of perf's", defaults.median <= min([0.5, *(perf * 0.5).values]),
             results["defaults:off"]),
        Line("the same at a fixed 1 kHz, for a whole program under `nexus run`", fixed, "%", beside, "1.15× perf's",
             fixed.median <= 1.15 * perf.median if perf.values else None, results["fixed:off"]),
    ]
