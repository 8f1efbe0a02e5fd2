"""What Nexus adds to a coroutine's suspension and its resumption."""

from figures import Line, Results, Trial
from tree import PROGRAMS, Tree, options

ROUNDS = 9
# An awaited task that waits once suspends at its start, at its wait and at its end, and so does its awaiter once.
SUSPENSIONS_OF_TASK = 4


def trials(tree: Tree) -> list[Trial]:
    source = PROGRAMS / "coroutines.cpp"
    tree.compile_all({"coroutines": [source, "-lbenchmark", *tree.flags],
                      "coroutines_plain": [source, "-lbenchmark", f"-I{tree.source}/include"]})
    return [tree.benchmark(name, [tree.work / name], env=options("")) for name in ["coroutines", "coroutines_plain"]]


def lines(results: Results) -> list[Line]:
    def added(measure: str, case: str, most: float, count: int = 1) -> Line:
        plain = results[f"coroutines_plain:{case}"] / count
        cost = results[f"coroutines:{case}"] / count - plain
        return Line(measure, cost, "ns", f"to {plain.show('ns')}", f"{most} ns", cost.median <= most)

    return [
        added("a suspension outside any profiled call adds", "outside", 1),
        added("the same, in short tasks", "outside_task", 1, SUSPENSIONS_OF_TASK),
        added("a suspension inside a profiled call adds", "cpu", 30),
        added("the same with `slower_than`", "wall", 30),
        added("the same, in short tasks with `slower_than`", "wall_task", 30, SUSPENSIONS_OF_TASK),
    ]
