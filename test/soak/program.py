"""Builds soak.cpp, runs it, and checks the files that it leaves."""

import json
import os
import re
import shlex
import subprocess
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).resolve().parent
ROOT = SOURCES.parents[1]
# These follow from soak.cpp.
CALLS_PER_ROUND = {"whole_round": 1, "in_thread": 3, "throwing": 1, "in_library": 1, "in_fiber": 1, "resting": 1,
                   "contending": 1, "allocating": 1}
CALLS_PER_CHILD = {"after_fork": 2, "after_exec": 1}
ROUNDS_PER_CHILD = 50
BLOCKS, BLOCK_SIZE = 40, 100
PATIENCE_SECONDS = 60


def require(holds: bool, failure: str) -> None:
    if not holds:
        sys.exit(f"soak: {failure}")


def children_of(rounds: int) -> int:
    return len(range(1, rounds, ROUNDS_PER_CHILD))


class Program:
    def __init__(self, prefix: Path, work: Path) -> None:
        self.nexus = prefix / "bin/nexus"
        self.binary, self.library = work / "soak", work / "library.so"
        compiler = [self.ask("flags", "--compiler").strip(), "-std=c++20", "-O2", "-g", "-pthread"]
        flags = [f"-I{ROOT}/runtime", *shlex.split(self.ask("flags"))]
        subprocess.run([*compiler, SOURCES / "soak.cpp", *flags, "-o", self.binary], check=True)
        subprocess.run([*compiler, "-shared", "-fPIC", SOURCES / "library.cpp", *flags, "-o", self.library], check=True)

    def ask(self, *words: str | Path) -> str:
        result = subprocess.run([self.nexus, *words], capture_output=True, text=True)
        require(result.returncode == 0, result.stderr)
        return result.stdout


class Run:
    def __init__(self, program: Program, folder: Path, seconds: int, options: str = "") -> None:
        self.program, self.folder = program, folder
        folder.mkdir()
        self.progress = folder / "progress"
        always = "quiet hz=10000 trace_file=trace.json memory=on memory@*allocating=all"
        environment = {**os.environ, "NEXUS_OPTIONS": f"{always} {options}"}
        with self.progress.open("w") as progress:
            self.process = subprocess.Popen([program.binary, str(seconds), program.library], cwd=folder,
                                            env=environment, stdout=progress, stderr=subprocess.PIPE, text=True)

    def rounds(self) -> int:
        return self.progress.read_text().count(".")

    @cached_property
    def collector(self) -> int:
        """Known once a round has ended."""
        return int(self.progress.read_text().split()[0])

    def wait(self, status: int) -> None:
        """Every child and collector holds the program's stderr, so its end means that all of them are gone."""
        try:
            _, errors = self.process.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            sys.exit(f"soak: {self.folder}: the program hangs, or a collector was left behind")
        require(self.process.returncode == status, f"{self.folder}: status {self.process.returncode}\n{errors}")
        require(not errors, f"{self.folder}: {errors}")

    def files(self) -> list[Path]:
        return [path for path in self.folder.rglob("*") if path.is_file() and path != self.progress]

    def calls(self) -> dict[str, int]:
        """Reads every file, and fails on one that is unreadable or temporary."""
        profiles = []
        calls = {"traced": 0}
        for path in self.files():
            if path.name == "trace.json":
                events = json.loads(path.read_text())["traceEvents"]
                calls["traced"] = sum(event["ph"] == "X" for event in events)
            else:
                require(re.fullmatch(r"\w+(\.\d+){0,2}\.pb", path.name) is not None, f"{path} was left behind")
                profiles.append(path)
        for name in sorted({path.name.split(".")[0] for path in profiles}):
            own = [path for path in profiles if path.name.split(".")[0] == name]
            if name == "whole_round":
                # A busy child has a file of its own for the call that it inherited.
                for inherited in (path for path in own if path.stem != name):
                    self.summary(inherited)
                own = [path for path in own if path.stem == name]
            calls[name] = sum(entry["calls"] for entry in self.summary(*own)["calls"]) if own else 0
        return calls

    def summary(self, *words: str | Path) -> dict[str, Any]:
        return dict(json.loads(self.program.ask("top", "--json", *words)))

    def check_memory(self, unfinished_rounds: int) -> int:
        """Returns the number of blocks."""
        path = self.folder / "allocating.pb"
        if not path.exists():
            return 0
        allocated, in_use = (self.summary("--type", name, path) for name in ["alloc_objects", "inuse_space"])
        blocks, rounds = allocated["calls"][0]["allocs"], self.rounds()
        require(BLOCKS * rounds <= allocated["total"] <= blocks <= BLOCKS * (rounds + unfinished_rounds),
                f"{path}: {blocks} blocks were counted and {allocated['total']} sampled in {rounds} rounds")
        require(in_use["total"] <= BLOCKS * BLOCK_SIZE if unfinished_rounds else in_use["total"] == BLOCK_SIZE,
                f"{path}: {in_use['total']} bytes are in use")
        return int(blocks)

    def check_calls(self, unfinished_rounds: int) -> int:
        """Returns the number of calls."""
        rounds, calls = self.rounds(), self.calls()
        per_round = {**CALLS_PER_ROUND, "traced": CALLS_PER_ROUND["in_thread"]}
        for name, each in {**per_round, **CALLS_PER_CHILD}.items():
            least, most = (each * (count if name in per_round else children_of(count))
                           for count in (rounds, rounds + unfinished_rounds))
            require(least <= calls.get(name, 0) <= most,
                    f"{self.folder}: {name} has {calls.get(name, 0)} calls, not {least} to {most}")
        return sum(calls.values())
