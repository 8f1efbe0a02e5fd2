"""What `nexus run` takes from two threads that do nothing but switch, beside perf."""

from figures import Line, Results, Trial, listing
from rows.slowdown import perf_record, perf_works
from tree import PROGRAMS, Tree
from turns import Player, in_turns

ROUNDS = 3
TURNS = 20


def trials(tree: Tree) -> list[Trial]:
    program = tree.compile("handover", PROGRAMS / "handover.cpp", "-g", "-fno-omit-frame-pointer")
    players = {"base": Player([program], {}, ["handover"]),
               "Nexus": Player([tree.nexus, "run", "-o", "handover.pb", program], {}, ["handover"], "handover.pb")}
    if perf_works(tree):
        players["perf"] = Player([*perf_record(1000), program], {}, ["handover"])
    return [in_turns(tree, players, TURNS)]


def lines(results: Results) -> list[Line]:
    ours, perf = (results[f"{label}:handover"] / results["base:handover"] for label in ["Nexus", "perf"])
    return [Line("two threads that hand a byte back and forth, under `nexus run`", ours, "×",
                 listing({"perf": perf}, "×"), "1.2×, and no worse than perf",
                 ours.median <= min(1.2, perf.median if perf.values else 1.2), results["Nexus:off"])]
