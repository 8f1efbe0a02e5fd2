"""The time that a small program gains from loading the runtime, starting the collector and writing the file."""

from figures import Line, Results, Trial
from tree import PROGRAMS, Tree, options

ROUNDS = 31


def trials(tree: Tree) -> list[Trial]:
    source = PROGRAMS / "first_call.cpp"
    tree.compile_all({"small": [source, "-g"], "small_profiled": [source, "-g", *tree.flags]})
    return [
        lambda: {"base": tree.seconds("./small") * 1e3},
        lambda: {"profiled": tree.seconds("./small_profiled", env=options("")) * 1e3},
    ]


def lines(results: Results) -> list[Line]:
    added = results["profiled"] - results["base"]
    return [Line("first call of a small program, with the collector's start and the file", added, "ms",
                 f"added to {results['base'].show('ms')}", "50 ms", added.median <= 50)]
