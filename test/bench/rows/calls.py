"""A profiled call against two reads of the CPU's counter."""

from figures import Figure, Line, Results, Trial
from tree import PROGRAMS, Tree, options

ROUNDS = 9


def trials(tree: Tree) -> list[Trial]:
    program = tree.compile("calls", PROGRAMS / "calls.cpp", "-lbenchmark", *tree.flags)
    return [tree.benchmark("calls", [program], env=options(""))]


def lines(results: Results) -> list[Line]:
    found = []
    for threads, measure in (1, "profiled call, enter plus exit"), (2, "the same on two threads at once"):
        call, floor = results[f"calls:profiled/threads:{threads}"], results[f"calls:floor/threads:{threads}"]
        ratio = call / floor
        beside = f"{ratio.show('×')} two `rdtsc` ({floor.show('ns')})"
        found.append(Line(measure, call, "ns", beside, "1.25×", ratio.median <= 1.25))
    return [*found, above_plain("`timing=off`", results["calls:untimed"] - results["calls:plain"],
                                results["calls:floor/threads:1"], 0.2)]


def above_plain(measure: str, extra: Figure, floor: Figure, most: float) -> Line:
    ratio = extra / floor
    beside = f"{ratio.show('×')} two `rdtsc`"
    return Line(f"{measure}, above a plain call", extra, "ns", beside, f"{most}×", ratio.median <= most)
