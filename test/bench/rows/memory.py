"""What memory=on adds to a profiled program, beside heaptrack and jemalloc's own sampling, and what it holds."""

import ctypes.util
import re
from pathlib import Path

from figures import Figure, Line, Results, Trial, listing
from processes import collector_of
from tree import PROGRAMS, Tree, options
from turns import Player, in_turns

ROUNDS = 5
TURNS = 100
CASES = ["pairs", "JSON", "map"]
PAIRS_PER_TURN = 200_000
HEAPTRACK = Path("/usr/lib/heaptrack/libheaptrack_preload.so")
# Each peer, and what it is held against.
PEERS = {"heaptrack": "plain", "jemalloc's sampling": "jemalloc"}


def private_megabytes(process: int) -> float:
    return int(re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1000


def footprint(tree: Tree) -> dict[str, float]:
    found = {}
    for length, rounds in {"short": 1, "long": 10}.items():
        for mode in ["off", "on"]:
            with tree.started("./churning", str(rounds), env=options(f"memory={mode}")) as program:
                both = [program.pid, collector_of(program.pid, tree.nexus)]
                found[f"{length}:{mode}"] = sum(map(private_megabytes, both))
    return found


def trials(tree: Tree) -> list[Trial]:
    profiled = [f"-fplugin-arg-nexus-profile=workload::{case.lower()}" for case in CASES]
    tree.compile_all({
        "allocating": [PROGRAMS / "allocating.cpp", PROGRAMS / "workloads.cpp", "-lz", *tree.flags, *profiled],
        "churning": [PROGRAMS / "churning.cpp", *tree.flags],
    })
    plain = options("profile=off")
    environments = {"base": options(""), "on": options("memory=on"), "plain": plain}
    if tree.peers and HEAPTRACK.exists():
        # Its interpreter, which a user would also run, is left out.
        environments["heaptrack"] = {**plain, "LD_PRELOAD": str(HEAPTRACK), "DUMP_HEAPTRACK_OUTPUT": "heaptrack.raw"}
    if tree.peers and (jemalloc := ctypes.util.find_library("jemalloc")):
        environments["jemalloc"] = {**plain, "LD_PRELOAD": jemalloc}
        environments["jemalloc's sampling"] = {**environments["jemalloc"], "MALLOC_CONF": "prof:true"}
    players = {name: Player(["./allocating"], env, CASES) for name, env in environments.items()}
    return [in_turns(tree, players, TURNS), lambda: footprint(tree)]


def lines(results: Results) -> list[Line]:
    def added_ns(label: str, base: str) -> Figure:
        return (results[f"{label}:pairs"] - results[f"{base}:pairs"]) / PAIRS_PER_TURN

    def slowdown(label: str, base: str, case: str) -> Figure:
        return results[f"{label}:{case}"].percent_above(results[f"{base}:{case}"])

    pair, plain = added_ns("on", "base"), results["plain:pairs"] / PAIRS_PER_TURN
    peers = listing({peer: added_ns(peer, base) for peer, base in PEERS.items()}, "ns")
    found = [Line("`memory=on`, added to a `malloc` and `free`", pair, "ns", f"to {plain.show('ns')}; {peers}",
                  "6 ns, or half the pair", pair.median <= max(6, plain.median / 2))]
    for case in CASES[1:]:
        own = slowdown("on", "base", case)
        others = {peer: slowdown(peer, base, case) for peer, base in PEERS.items()}
        limit = min(2.5, others["heaptrack"].median / 10) if others["heaptrack"].values else 2.5
        found.append(Line(f"`memory=on`, slowdown of the {case} workload", own, "%", listing(others, "%"),
                          "2.5%, and a tenth of heaptrack's", own.median <= limit))
    short, long = (results[f"{length}:on"] - results[f"{length}:off"] for length in ["short", "long"])
    return [*found, Line("its private memory, with the collector's, after 5 GB in a heap of 50 MB", long, "MB",
                         f"{short.show('MB')} after a tenth of that", "no more", long.median <= short.median + 0.5)]
