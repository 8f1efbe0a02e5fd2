"""The compiler's CPU time on a file full of templates, with and without the plugin."""

from functools import partial

from figures import Line, Results, Trial
from tree import PROGRAMS, Tree, cpu_seconds_of_children

ROUNDS = 4


def trials(tree: Tree) -> list[Trial]:
    def compile_with(name: str, flags: list[str]) -> dict[str, float]:
        start = cpu_seconds_of_children()
        tree.compile("heavy.o", "-c", PROGRAMS / "workloads.cpp", *flags)
        return {name: cpu_seconds_of_children() - start}

    return [partial(compile_with, "base", []), partial(compile_with, "plugin", tree.plugin_flags)]


def lines(results: Results) -> list[Line]:
    more = results["plugin"].percent_above(results["base"])
    return [Line("compile time of a heavy file with the plugin loaded", more, "%",
                 f"{results['base'].show('s')} without", "2%", more.median <= 2)]
