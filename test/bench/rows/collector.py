"""The collector's share of a core, and its memory, while two threads are sampled."""

import time

from figures import Line, Results, Trial
from processes import collector_of, cpu_seconds, resident_megabytes
from tree import PROGRAMS, Tree, options

ROUNDS = 2
WARM_SECONDS = 2
MEASURED_SECONDS = 10
# The times of samples take memory until they reach their bound. Two threads at 20 kHz reach it within this time.
FILL_SECONDS = 15


def trials(tree: Tree) -> list[Trial]:
    def share() -> dict[str, float]:
        with tree.started("./busy", "busy", "2", env=options("hz=1000")) as program:
            collector = collector_of(program.pid, tree.nexus)
            time.sleep(WARM_SECONDS)
            first, before = resident_megabytes(collector), cpu_seconds(collector)
            time.sleep(MEASURED_SECONDS)
            return {"first": first, "share": (cpu_seconds(collector) - before) / MEASURED_SECONDS * 100}

    def memory() -> dict[str, float]:
        with tree.started("./busy", "busy", "2", env=options("hz=20000")) as program:
            collector = collector_of(program.pid, tree.nexus)
            time.sleep(FILL_SECONDS)
            early = resident_megabytes(collector)
            time.sleep(FILL_SECONDS)
            return {"early": early, "late": resident_megabytes(collector)}

    tree.compile("busy", PROGRAMS / "threads.cpp", "-g", *tree.flags)
    return [share, memory]


def lines(results: Results) -> list[Line]:
    share, early, late = results["share"], results["early"], results["late"]
    return [
        Line("collector at 1 kHz on two busy threads", share, "% of a core", "", "2%", share.median <= 2),
        Line(f"its memory after {WARM_SECONDS} s", results["first"], "MB"),
        Line(f"its memory after {2 * FILL_SECONDS} s at 20 kHz", late, "MB",
             f"{early.show('MB')} after {FILL_SECONDS} s", "flat: within 10%", late.percent_above(early).median <= 10),
    ]
