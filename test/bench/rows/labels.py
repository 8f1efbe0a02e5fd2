"""What a label or a size adds to a profiled call."""

from figures import Line, Results, Trial
from tree import PROGRAMS, Tree, options

ROUNDS = 9


def trials(tree: Tree) -> list[Trial]:
    program = tree.compile("labels", PROGRAMS / "labels.cpp", "-lbenchmark", *tree.flags)
    return [tree.benchmark("labels", [program], env=options(""))]


def lines(results: Results) -> list[Line]:
    def added(measure: str, case: str, most: float = 0) -> Line:
        cost = results[f"labels:{case}"] - results["labels:unlabelled"]
        beside = f"to a call of {results['labels:unlabelled'].show('ns')}"
        return Line(measure, cost, "ns", beside, *((f"{most} ns", cost.median <= most) if most else ()))

    return [
        added("an integer label adds", "integer", 5),
        added("a label of 30 bytes adds", "text", 15),
        added("a size adds", "size", 5),
        added("an integer label that never repeats adds", "distinct"),
        added("`nexus::label` with an integer adds", "later"),
    ]
