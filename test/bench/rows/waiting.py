"""What the wall clock costs: the example server's handler under slower_than, and watching blocked threads."""

import time

from figures import Line, Results, Trial
from processes import collector_of, cpu_seconds
from tree import PROGRAMS, Tree, options
from turns import Player, in_turns

ROUNDS = 7
TURNS = 100
REQUESTS = 50  # in a turn
LOWER_HZ = 250
WATCHED_SECONDS = 1


def trials(tree: Tree) -> list[Trial]:
    def watch_blocked_threads() -> dict[str, float]:
        with tree.started("./blocked", "blocked", "200", env=options("")) as program:
            time.sleep(0.3)  # Their first samples are a cost of starting, not of watching.
            processes = {"program": program.pid, "collector": collector_of(program.pid, tree.nexus)}
            before = {name: cpu_seconds(pid) for name, pid in processes.items()}
            time.sleep(WATCHED_SECONDS)
            used = {name: (cpu_seconds(pid) - before[name]) / WATCHED_SECONDS * 100 for name, pid in processes.items()}
        return {**used, "both": sum(used.values())}

    # Each tree has its own example, since a later one may use options that an earlier tree lacks.
    handler = [PROGRAMS / "handler.cpp", tree.source / "examples/server/handler.cpp", f"-I{tree.source}"]
    flags = ["-g", *tree.flags]
    tree.compile_all({"handler": [*handler, *flags], "blocked": [PROGRAMS / "threads.cpp", *flags]})
    settings = {"base": "profile=off", "profiled": "", "slower": f"hz={LOWER_HZ}"}
    command = ["./handler", str(REQUESTS)]
    players = {label: Player(command, options(text), ["handle"]) for label, text in settings.items()}
    return [in_turns(tree, players, TURNS), watch_blocked_threads]


def lines(results: Results) -> list[Line]:
    base = results["base:handle"]
    slowdown = results["profiled:handle"].percent_above(base)
    return [
        Line("the example server's handler under `slower_than`", slowdown, "%",
             f"{(base / REQUESTS / 1e3).show('µs')} a request unprofiled; "
             f"{results['slower:handle'].percent_above(base).show('%')} with `hz={LOWER_HZ}`",
             "2%", slowdown.median <= 2),
        Line("watching 200 blocked threads", results["both"], "% of a core",
             f"program {results['program'].show('%')}, collector {results['collector'].show('%')}"),
    ]
