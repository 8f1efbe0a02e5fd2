"""What counting work costs on Lua, SQLite and the five workloads, and how well it follows Cachegrind's instructions."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from debian_sources import lua_sources, sqlite_source
from figures import Figure, Line, Results, Trial, markdown_table
from rows.workloads import CASES as WORKLOADS
from tree import FLAGS, PROGRAMS, Tree, Word, options
from turns import Player, in_turns, play

ROUNDS = 3
TURNS = 20
CASES = ["Lua", "SQLite", *WORKLOADS]
CACHEGRIND = ["valgrind", "-q", "--tool=cachegrind", "--cache-sim=no", "--demangle=no", "--cachegrind-out-file=counts"]
# A fixed seed for Lua's hashes of strings.
C_FLAGS = ["-x", "c", "-O2", "-w", "-falign-functions=64", "-Dluai_makeseed(L)=0", "-DSQLITE_OMIT_LOAD_EXTENSION"]
# Each workload is one profiled call. The glob that selects them would also take their lambdas.
CXX_SELECTION = ["-fplugin-arg-nexus-exclude=*lambda*"]
changes: list[str] = []


def compile_once(tree: Tree, source: Path, flags: list[str], folder: Path) -> Path:
    """SQLite takes a minute, so an object is kept for as long as its source, its flags and the plugin stay the same."""
    words = [tree.compiler, *(C_FLAGS if source.suffix == ".c" else FLAGS), *flags, "-c", str(source)]
    plugins = [Path(flag.removeprefix("-fplugin=")) for flag in flags if flag.startswith("-fplugin=")]
    words += CXX_SELECTION if plugins and source.suffix != ".c" else []
    inputs = [source, *plugins, *(PROGRAMS.glob("*.h") if source.suffix != ".c" else [])]
    key = hashlib.sha256(repr(words).encode() + b"".join(path.read_bytes() for path in inputs)).hexdigest()
    made = folder / f"{source.stem}-{key[:16]}.o"
    if not made.exists():
        tree.run(*words, "-o", made)
    return made


def build(tree: Tree, name: str, flags: list[str], link_flags: list[str]) -> None:
    folder = tree.work.parent / "sources"
    sources = [sqlite_source(folder), *(PROGRAMS / f"{stem}.cpp" for stem in ["workloads", "counting", "engines"]),
               *lua_sources(folder)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        objects: list[Word] = list(pool.map(lambda source: compile_once(tree, source, flags, folder), sources))
    tree.compile(name, *objects, "-lz", *link_flags)


def cachegrind_turns(tree: Tree) -> Trial:
    def trial() -> dict[str, float]:
        with tree.started(*CACHEGRIND, "./base", env={"CORE": str(max(os.sched_getaffinity(0)))}) as program:
            return {f"cachegrind:{case}": play(program, case) for case in CASES}

    return trial


def own_instructions(tree: Tree, own: set[str], *arguments: str) -> int:
    tree.run(*CACHEGRIND, "./base", *arguments)
    total, is_own = 0, False
    for line in (tree.work / "counts").read_text().splitlines():
        if line.startswith("fn="):
            is_own = line[3:] in own
        elif is_own and line[:1].isdigit():
            total += int(line.split()[1])
    return total


def work_of(tree: Tree, *arguments: str) -> int:
    tree.run(tree.nexus, "run", "--whole", "-o", "whole.pb", "./counted", "--", *arguments)
    return int(tree.top("whole.pb")["calls"][0]["work"])


def follow_changes(tree: Tree) -> dict[str, float]:
    own = set(tree.run("nm", "--defined-only", "--format=just-symbols", "base").split())
    changes[:] = tree.run("./base", "changes").splitlines()
    found = {}
    for name in changes:
        found[f"work:{name}"] = 100 * (work_of(tree, name, "after") / work_of(tree, name, "before") - 1)
        found[f"instructions:{name}"] = 100 * (own_instructions(tree, own, name, "after") /
                                               own_instructions(tree, own, name, "before") - 1)
    return found


def trials(tree: Tree) -> list[Trial]:
    build(tree, "base", [], [])
    build(tree, "counted", [*tree.plugin_flags, "-fplugin-arg-nexus-count", "-fplugin-arg-nexus-profile=workload::*"],
          tree.flags)
    players = {name: Player([f"./{name}"], options(""), CASES) for name in ["base", "counted"]}
    timing = in_turns(tree, {**players, "unsampled": Player(["./counted"], options("hz=1"), CASES)}, TURNS)
    if not tree.has_peer("valgrind"):
        return [timing]
    # Neither count varies, so these are taken once.
    counts = follow_changes(tree)
    return [timing, cachegrind_turns(tree), lambda: counts]


def slowdown(results: Results, variant: str, case: str) -> Figure:
    return results[f"{variant}:{case}"] / results[f"base:{case}"]


def percent_off(results: Results, change: str) -> float:
    return 100 * abs(results[f"work:{change}"].median / results[f"instructions:{change}"].median - 1)


def lines(results: Results) -> list[Line]:
    ranked = sorted(CASES, key=lambda case: slowdown(results, "counted", case).median)
    found = []
    for which, case, most in [("median", len(ranked) // 2, 1.15), ("worst", -1, 1.3)]:
        figure = slowdown(results, "counted", ranked[case])
        beside = f"{ranked[case]}; Cachegrind {slowdown(results, 'cachegrind', ranked[case]).show('×')}"
        found.append(Line(f"slowdown from counting work, {which} of seven programs", figure, "×", beside, f"{most}×",
                          figure.median <= most))
    if changes:
        worst = max(changes, key=lambda change: percent_off(results, change))
        off = percent_off(results, worst)
        found.append(Line("change in work against that in Cachegrind's instructions, worst of ten", Figure((off,)),
                          "% off", worst, "20%", off <= 20))
    return found


def appendix(results: Results) -> str:
    times = [[case, (results[f"base:{case}"] / 1e6).show("ms"),
              *(slowdown(results, variant, case).show("×") for variant in ["counted", "unsampled", "cachegrind"])]
             for case in CASES]
    counts = [[name, *(f"{results[f'{measure}:{name}'].median:+.1f}%" for measure in ["work", "instructions"])]
              for name in changes]
    return "\n\n".join([markdown_table(["program", "base", "counted", "counted, `hz=1`", "Cachegrind"], times),
                        markdown_table(["change", "work", "Cachegrind's instructions"], counts)])
