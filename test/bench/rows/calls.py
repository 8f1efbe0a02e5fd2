"""A profiled call against two reads of the CPU's counter, and against the least that inlined code could do."""

from dataclasses import replace

from figures import Line, Results, Trial
from tree import FLAGS, PROGRAMS, Tree, options

ROUNDS = 9


def trials(tree: Tree) -> list[Trial]:
    source = PROGRAMS / "calls.cpp"
    program = tree.compile("calls", source, "-lbenchmark", *tree.flags)
    without_plugin = [flag for flag in tree.flags if not flag.startswith("-fplugin")]
    tree.run("g++", *FLAGS, "-DWITH_SCOPES", source, "-lbenchmark", *without_plugin, "-o", "scopes")
    return [tree.benchmark("calls", [program], env=options("")),
            tree.benchmark("gcc", ["./scopes"], "^(floor.*threads:1|profiled.*threads:1|plain|untimed)", options(""))]


def lines(results: Results) -> list[Line]:
    one, two, gcc = "calls:floor/threads:1", "calls:floor/threads:2", "gcc:floor/threads:1"
    bare_untimed = (results["calls:bare_untimed"] - results["calls:plain"]) / results[one]
    untimed = against_floor(results, "`timing=off`, above a plain call", "calls:untimed", one, 0.2, "calls:plain")
    return [
        against_floor(results, "profiled call, enter plus exit", "calls:profiled/threads:1", one, 1.25),
        against_bare(results, "calls:profiled/threads:1", "calls:bare/threads:1"),
        against_floor(results, "profiled call on two threads at once", "calls:profiled/threads:2", two, 1.25),
        against_bare(results, "calls:profiled/threads:2", "calls:bare/threads:2"),
        replace(untimed, beside=f"{untimed.beside}; bare {bare_untimed.show('×')}"),
        against_floor(results, "profiled scope under GCC", "gcc:profiled/threads:1", gcc, 1.25),
        against_floor(results, "the same with `timing=off`, above a plain call", "gcc:untimed", gcc, 0.2, "gcc:plain"),
    ]


def against_bare(results: Results, case: str, bare: str) -> Line:
    excess = results[case].percent_above(results[bare])
    return Line("the same, above a bare inlined version", excess, "%", results[bare].show("ns"), "10%",
                excess.median <= 10)


def against_floor(results: Results, measure: str, case: str, floor: str, most: float, above: str = "") -> Line:
    """The medians decide. The best repetitions show a core that nobody else is using."""

    def best(name: str) -> float:
        return min(results[f"{name}:best"].values)

    cost = results[case] - (results[above] if above else 0)
    ratio = cost / results[floor]
    at_best = (best(case) - (best(above) if above else 0)) / best(floor)
    beside = f"{ratio.show('×')} two `rdtsc` ({results[floor].show('ns')}); at best {at_best:.2f}×"
    return Line(measure, cost, "ns", beside, f"{most}×", ratio.median <= most)
