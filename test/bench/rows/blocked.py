"""What it costs to watch threads that stay blocked in calls with clock=wall."""

import time
from functools import partial

from figures import Line, Results, Trial
from processes import collector_of, cpu_seconds
from tree import PROGRAMS, Tree, options

ROUNDS = 3
TARGETS = {200: 1, 2000: 3}  # percent of a core, by the number of threads
STARTING_SECONDS = 2  # Their first samples are a cost of starting, not of watching.
WATCHED_SECONDS = 3


def trials(tree: Tree) -> list[Trial]:
    def watch(threads: int) -> dict[str, float]:
        with tree.started("./blocked", "blocked", str(threads), env=options("")) as program:
            processes = [program.pid, collector_of(program.pid, tree.nexus)]
            time.sleep(STARTING_SECONDS)
            before = sum(map(cpu_seconds, processes))
            time.sleep(WATCHED_SECONDS)
            share = (sum(map(cpu_seconds, processes)) - before) / WATCHED_SECONDS * 100
        return {f"{threads}": share, f"{threads} off": tree.percent_off("blocked.pb", tree.number_in("blocked_ns"))}

    tree.compile("blocked", PROGRAMS / "threads.cpp", "-g", *tree.flags)
    return [partial(watch, threads) for threads in TARGETS]


def lines(results: Results) -> list[Line]:
    return [Line(f"watching {threads:,} blocked threads", results[f"{threads}"], "% of a core", "", f"{target}%",
                 results[f"{threads}"].median <= target, results[f"{threads} off"])
            for threads, target in TARGETS.items()]
