"""One build of Nexus, and how to compile and run programs with it."""

import json
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from figures import Trial

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "test/bench/programs"
# Functions are aligned so that where the linker happens to put one does not count as a change.
FLAGS = ["-std=c++20", "-O2", "-DNDEBUG", "-falign-functions=64", "-Wno-unknown-attributes", "-pthread"]
Word = str | Path


def output_of(*command: Word, cwd: Path = ROOT, env: dict[str, str] | None = None) -> str:
    environment = {**os.environ, **(env or {})}
    return subprocess.run(command, cwd=cwd, env=environment, check=True, capture_output=True, text=True).stdout


def options(text: str) -> dict[str, str]:
    return {"NEXUS_OPTIONS": f"quiet {text}"}


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Tree:
    def __init__(self, source: Path, prefix: Path, work: Path, peers: bool) -> None:
        self.source, self.work, self.peers = source, work, peers
        self.nexus = prefix / "bin/nexus"
        self.compiler = output_of(self.nexus, "flags", "--compiler").strip()
        self.plugin_flags = shlex.split(output_of(self.nexus, "flags", "--compile"))
        self.flags = shlex.split(output_of(self.nexus, "flags"))
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)

    def has_peer(self, program: str) -> bool:
        return self.peers and shutil.which(program) is not None

    def compile(self, name: str, *words: Word) -> Path:
        self.run(self.compiler, *FLAGS, *words, "-o", name)
        return self.work / name

    def compile_all(self, programs: dict[str, list[Word]]) -> None:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(lambda name: self.compile(name, *programs[name]), programs))

    def run(self, *command: Word, env: dict[str, str] | None = None) -> str:
        return output_of(*command, cwd=self.work, env=env)

    def number_in(self, file: str) -> float:
        return float((self.work / file).read_text())

    def top(self, profile: Word) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(self.run(self.nexus, "top", "--json", profile))
        return report

    def percent_off(self, profile: Word, clock_ns: float) -> float:
        """How far a profile's total is from the program's own clock."""
        return float(self.top(profile)["total"] / clock_ns - 1) * 100

    def seconds(self, *command: Word, env: dict[str, str] | None = None) -> float:
        """Elapsed time until the command has ended and its collector, which shares its stderr, has too."""
        start = time.perf_counter()
        self.run(*command, env=env)
        return time.perf_counter() - start

    def benchmark(
        self, label: str, command: Sequence[Word], only: str = ".", env: dict[str, str] | None = None
    ) -> Trial:
        """A Google Benchmark program as a trial: the median CPU nanoseconds of each case, as "LABEL:CASE", and the
        least as "LABEL:CASE:best"."""

        def trial() -> dict[str, float]:
            self.run(*command, f"--benchmark_filter={only}", "--benchmark_out=cases.json",
                     "--benchmark_enable_random_interleaving", env=env)
            times: dict[str, list[float]] = {}
            for case in json.loads((self.work / "cases.json").read_text())["benchmarks"]:
                if case.get("error_occurred"):
                    sys.exit(f"bench: {case['name']}: {case['error_message']}")
                if case["run_type"] == "iteration":
                    parts = [part for part in case["name"].split("/") if not part.startswith(("iterations", "repeats"))]
                    times.setdefault("/".join(parts), []).append(case["cpu_time"])
            best = {f"{label}:{name}:best": min(values) for name, values in times.items()}
            return best | {f"{label}:{name}": statistics.median(values) for name, values in times.items()}

        return trial

    @contextmanager
    def started(self, *command: Word, env: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
        """A program that prints a line when it is under way, and ends when its input does."""
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=self.work, env={**os.environ, **env}, stdin=pipe, stdout=pipe, stderr=pipe,
                              text=True, bufsize=1) as process:
            assert process.stdout
            process.stdout.readline()
            yield process
            errors = process.communicate()[1]
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command, stderr=errors)


def build_commit(reference: str, work: Path) -> Tree:
    commit = output_of("git", "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}").strip()
    source = work / commit
    if not (source / "build").exists():
        source.mkdir(parents=True, exist_ok=True)
        output_of("git", "archive", "--output", source / "source.tar", commit)
        output_of("tar", "-xf", "source.tar", cwd=source)
    print(f"building {reference} in {source}", file=sys.stderr)
    output_of(source / "bootstrap.sh", "-DNEXUS_ALL_CLANGS=OFF", cwd=source)
    return Tree(source, source / "build", work / "base", peers=False)
