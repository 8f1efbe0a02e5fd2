"""The collector's share of a core, and its memory, while two threads are sampled at 1 kHz."""

import time

from figures import Line, Results, Trial
from processes import collector_of, cpu_seconds, resident_megabytes
from tree import PROGRAMS, Tree, options

ROUNDS = 2
SHORT_SECONDS = 2
LONG_SECONDS = 10 * SHORT_SECONDS


def trials(tree: Tree) -> list[Trial]:
    def trial() -> dict[str, float]:
        with tree.started("./busy", "busy", "2", env=options("hz=1000")) as program:
            collector = collector_of(program.pid, tree.nexus)
            time.sleep(SHORT_SECONDS)
            early, before = resident_megabytes(collector), cpu_seconds(collector)
            time.sleep(LONG_SECONDS - SHORT_SECONDS)
            share = (cpu_seconds(collector) - before) / (LONG_SECONDS - SHORT_SECONDS) * 100
            return {"share": share, "early": early, "late": resident_megabytes(collector)}

    tree.compile("busy", PROGRAMS / "threads.cpp", "-g", *tree.flags)
    return [trial]


def lines(results: Results) -> list[Line]:
    share, early, late = results["share"], results["early"], results["late"]
    return [
        Line("collector at 1 kHz on two busy threads", share, "% of a core", "", "2%", share.median <= 2),
        Line(f"its memory after {LONG_SECONDS} s", late, "MB", f"{early.show('MB')} after {SHORT_SECONDS} s",
             "flat: within 10%", late.percent_above(early).median <= 10),
    ]
