"""Measures what Nexus costs, beside its peers, and prints Markdown. Start it with run.sh."""

import argparse
import importlib
import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path
from types import ModuleType

from figures import Results, markdown_table
from tree import ROOT, Tree, build_commit

ROWS = ["calls", "labels", "coroutines", "tracing", "sustained", "unwinding", "slowdown", "whole_program", "handover",
        "pgbench", "attach", "workloads", "memory", "waiting", "wakers", "blocked", "collector", "listen", "first_call",
        "growth", "large_program", "compile_time", "counting"]


def measure(row: ModuleType, trees: list[Tree], rounds: int) -> list[Results]:
    """Runs each of a row's trials once a round, in alternating order, so that drift touches all alike."""
    results = [Results() for _ in trees]
    trials = [(into, trial) for into, tree in zip(results, trees) for trial in row.trials(tree)]
    for _ in range(rounds):
        for into, trial in trials:
            into.add(trial())
        trials.reverse()
    return results


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model.group(1) if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"Linux {platform.release().split('-')[0]}")


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="test/bench/run.sh", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="only these of: " + ", ".join(ROWS))
    parser.add_argument("--compare", metavar="REF", help="print base, new and change against this commit")
    parser.add_argument("--rounds", type=int, help="repetitions of every trial; each row has a default")
    parser.add_argument("--no-peers", action="store_true", help="leave the other profilers out")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="the Nexus to measure")
    parser.add_argument("--work", type=Path, default=ROOT / "build/bench", help="where programs and traces go")
    arguments = parser.parse_args()
    for unknown in set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row '{unknown}'; the rows are {', '.join(ROWS)}")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> None:
    arguments = read_arguments()
    work = arguments.work.resolve()
    trees = [Tree(ROOT, arguments.prefix.resolve(), work / "new", peers=not (arguments.no_peers or arguments.compare))]
    if arguments.compare:
        trees.insert(0, build_commit(arguments.compare, work))

    cells: list[list[str]] = []
    appendices: list[str] = []
    for name in arguments.rows or ROWS:
        row = importlib.import_module(f"rows.{name}")
        start = time.monotonic()
        try:
            results = measure(row, trees, arguments.rounds or row.ROUNDS)
        except subprocess.CalledProcessError:
            if not arguments.compare:
                raise
            # A row may use what the base does not have yet. If the new tree is at fault, this fails again.
            measure(row, trees[-1:], 1)
            appendices.append(f"`{name}` is left out, as {arguments.compare} cannot run it.")
            continue
        print(f"{name}: {time.monotonic() - start:.0f} s", file=sys.stderr)
        if arguments.compare:
            cells += [new.beside_base(base) for base, new in zip(*map(row.lines, results))]
        else:
            cells += [line.cells() for line in row.lines(results[0])]
            appendices += [row.appendix(results[0])] if hasattr(row, "appendix") else []

    if arguments.compare:
        heading = ["measure", f"base ({arguments.compare})", "new", "change"]
    else:
        heading = ["measure", "Nexus", "beside it", "target", "met"]
    note = f"{machine()}. Medians of interleaved rounds; ± is half the range of the middle half of them."
    print(markdown_table(heading, cells), *appendices, note, sep="\n\n")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure.stderr or ''}bench: {' '.join(map(str, failure.cmd))} exited with {failure.returncode}")
