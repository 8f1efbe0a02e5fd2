"""What sampling takes from a CPU-bound thread, beside an empty signal handler, gperftools and perf."""

import subprocess

from figures import Figure, Line, Results, Trial, listing
from tree import PROGRAMS, Tree, Word, options
from turns import Player, in_turns

ROUNDS = 3
TURNS = 80
RATES = [1000, 10000]
ON_PERF = "the same on a perf event"


def perf_record(hz: int) -> list[Word]:
    return ["perf", "record", "--quiet", "--no-buildid", "--no-bpf-event", f"--output=perf-{hz}.data", "-g",
            "--event=task-clock:u", f"--freq={hz}"]


def perf_works(tree: Tree) -> bool:
    if not tree.has_peer("perf"):
        return False
    return subprocess.run([*perf_record(RATES[0]), "true"], cwd=tree.work, capture_output=True).returncode == 0


def trials(tree: Tree) -> list[Trial]:
    # One program serves all, so that its code is the same to the byte.
    program = tree.compile("slowdown", PROGRAMS / "slowdown.cpp", "-g", *tree.flags)
    off = options("profile=off")
    players = {"base": Player([program], off, ["own", "libc"])}
    for hz in RATES:
        cases = ["own"] if hz == RATES[0] else ["own", "libc"]
        players[f"Nexus {hz}"] = Player([program], options(f"hz={hz}"), cases)
        empty = {**off, "EMPTY_HANDLER_HZ": str(hz)}
        players[f"empty handler {hz}"] = Player([program], empty, cases)
        if perf_works(tree):
            players[f"{ON_PERF} {hz}"] = Player([program], {**empty, "EMPTY_HANDLER_ON_PERF": "1"}, cases)
            players[f"perf {hz}"] = Player([*perf_record(hz), program], off, ["own"])
    if tree.peers:
        gperftools = {"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": "gperftools.prof", "CPUPROFILE_FREQUENCY": "1000"}
        players["gperftools 1000"] = Player([program], {**off, **gperftools}, ["own"])
    return [in_turns(tree, players, TURNS)]


def lines(results: Results) -> list[Line]:
    def slowdown(tool: str, hz: int, case: str) -> Figure:
        return results[f"{tool} {hz}:{case}"].percent_above(results[f"base:{case}"])

    def line(measure: str, hz: int, case: str, peers: dict[str, str]) -> Line:
        ours, floor = slowdown("Nexus", hz, case), slowdown(ON_PERF, hz, case)
        tools = {"empty handler": "empty handler", ON_PERF: ON_PERF, **peers}
        beside = listing({label: slowdown(tool, hz, case) for tool, label in tools.items()}, "%")
        return Line(measure, ours, "%", beside, "1.15× the empty handler on a perf event",
                    0 < ours.median / floor.median <= 1.15 if floor.values else None)

    return [
        line("slowdown of a CPU-bound program at 1 kHz", 1000, "own",
             {"perf": "perf", "gperftools": "gperftools (held to the kernel's tick rate)"}),
        line("the same at 10 kHz", 10000, "own", {"perf": "perf"}),
        line("the same at 10 kHz, with the time in libc", 10000, "libc", {}),
    ]
