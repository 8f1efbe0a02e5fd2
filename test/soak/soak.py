"""Profiles one program for a long time at 10 kHz, then kills many at random moments."""

import argparse
import math
import random
import re
import shutil
import signal
import statistics
import time
from pathlib import Path

from program import PATIENCE_SECONDS, ROOT, Program, Run, children_of, require

Usage = dict[str, float]
# What a resource may grow by between the second quarter of the run and the last: threads come and go.
# A ring's pages become resident as it is first filled, which can take hours, so the limit is on the rings' size:
# that of one more thread's.
SLACK = {"private kB": 1024, "shared kB, allotted": 3072, "shared kB, resident": math.inf, "mappings": 4,
         "descriptors": 2, "timers": 2}


def usage_of(pid: int) -> Usage:
    process = Path(f"/proc/{pid}")
    resident = dict(re.findall(r"Rss(\w+):\s*(\d+)", (process / "status").read_text()))
    maps = (process / "maps").read_text()
    shared = re.findall(r"(\w+)-(\w+) rw-s .*memfd:nexus", maps)
    return {
        "private kB": int(resident["Anon"]),
        "shared kB, allotted": sum(int(end, 16) - int(start, 16) for start, end in shared) / 1024,
        "shared kB, resident": int(resident["Shmem"]),
        "mappings": maps.count("\n"),
        "descriptors": len(list((process / "fd").iterdir())),
        "timers": (process / "timers").read_text().count("ClockID:"),
    }


def watch(run: Run, seconds: int) -> dict[str, list[Usage]]:
    history: dict[str, list[Usage]] = {"probe": [], "collector": []}
    last_progress = start = time.monotonic()
    rounds = 0
    while time.monotonic() < start + seconds - 1 and run.process.poll() is None:
        if run.rounds() > rounds:
            rounds, last_progress = run.rounds(), time.monotonic()
            history["probe"].append(usage_of(run.process.pid))
            history["collector"].append(usage_of(run.collector))
        require(time.monotonic() < last_progress + PATIENCE_SECONDS, f"the program hangs in round {rounds}")
        time.sleep(0.25)
    return history


def report_growth(history: dict[str, list[Usage]]) -> list[str]:
    """Returns the resources that have grown."""
    grown = []
    print("| median per quarter | 1 | 2 | 3 | 4 |\n|---|---|---|---|---|")
    for process, usages in history.items():
        size = len(usages) // 4
        for resource, slack in SLACK.items():
            quarters = [statistics.median(usage[resource] for usage in usages[i * size:(i + 1) * size])
                        for i in range(4)]
            print(f"| {process}: {resource} |", " | ".join(f"{median:.0f}" for median in quarters), "|")
            if quarters[3] > quarters[1] + slack:
                grown.append(f"{process}: {resource}")
    return grown


def soak(program: Program, folder: Path, seconds: int) -> list[str]:
    # The times of samples grow towards their bound for longer than the run lasts, which would hide a leak.
    run = Run(program, folder, seconds, "timeline=off")
    try:
        history = watch(run, seconds)
        run.wait(0)
    finally:
        run.process.kill()
    grown = report_growth(history)
    calls, blocks = run.check_calls(unfinished_rounds=0), run.check_memory(unfinished_rounds=0)
    summary = run.summary(folder / "whole_round.pb")
    require(summary["samples"] > 0, "nothing was sampled")
    locks = run.summary(folder / "contending.pb").get("locks", [])
    require(any(lock["holders"] for lock in locks), "no lock's holder was found")
    rounds = run.rounds()
    print(f"{seconds} s, {rounds} rounds, {children_of(rounds)} forks and execs, all {calls} calls "
          f"and {blocks} blocks counted")
    print(f"whole_round: {summary['samples']} samples at {summary['rate_hz']} Hz, {summary['lost']} lost", flush=True)
    return grown


def kill_runs(program: Program, folder: Path, count: int, seed: int) -> None:
    moments = random.Random(seed)
    without_files = in_first_round = 0
    for _ in range(count):
        run = Run(program, folder, PATIENCE_SECONDS, "flush_interval=10ms")
        # Most deaths come early, while the collector starts and the first files are made.
        time.sleep(moments.random() ** 3)
        run.process.kill()
        run.wait(-signal.SIGKILL)
        run.check_calls(unfinished_rounds=1)
        run.check_memory(unfinished_rounds=1)
        without_files += not run.files()
        in_first_round += run.rounds() == 0
        shutil.rmtree(folder)
    print(f"{count} runs killed, {in_first_round} in their first round; {without_files} left no file, "
          "the others readable files with every call")


def main() -> None:
    parser = argparse.ArgumentParser(prog="test/soak/run.sh", description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="of the long run; 0 skips it (default 600)")
    parser.add_argument("--kills", type=int, default=200, help="runs to kill (default 200)")
    parser.add_argument("--seed", type=int, default=1, help="of the moments to kill at")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="the Nexus to test (default build/)")
    parser.add_argument("--work", type=Path, default=ROOT / "build/soak", help="where a failed run's files stay")
    arguments = parser.parse_args()
    if arguments.seconds != 0 and arguments.seconds < 10:
        parser.error("--seconds must be 0, or 10 or more")

    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    for name in ("long", "killed"):
        shutil.rmtree(work / name, ignore_errors=True)
    program = Program(arguments.prefix.resolve(), work)
    grown = soak(program, work / "long", arguments.seconds) if arguments.seconds else []
    kill_runs(program, work / "killed", arguments.kills, arguments.seed)
    require(not grown, f"these have grown: {', '.join(grown)}")


if __name__ == "__main__":
    main()
