"""The probe's unwinder beside a bare pointer chase, abseil and libunwind."""

from figures import Line, Results, Trial, is_below_all, listing
from tree import PROGRAMS, Tree

ROUNDS = 7


def trials(tree: Tree) -> list[Trial]:
    program = tree.compile("unwinding", PROGRAMS / "unwinding.cpp", f"-I{tree.source}/runtime",
                           f"-I{tree.source}/include", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
                           "-lbenchmark", "-labsl_stacktrace", "-l:libunwind.so.8")
    return [tree.benchmark("walk", [program], "." if tree.peers else "chase|nexus")]


def lines(results: Results) -> list[Line]:
    found = []
    for depth in 5, 20, 128:
        ours, chase = results[f"walk:nexus/{depth}"], results[f"walk:chase/{depth}"]
        peers = {name: results[f"walk:{name}/{depth}"] for name in ("abseil", "libunwind")}
        beside = f"{(ours / chase).show('×')} a bare pointer chase; {listing(peers, 'ns')}"
        target, met = "ahead of both", is_below_all(ours, peers.values())
        if depth > 5:
            target, met = f"1.5×; {target}", (ours / chase).median <= 1.5 and met
        found.append(Line(f"unwinding {depth} frames", ours, "ns", beside, target, met))
    return found
