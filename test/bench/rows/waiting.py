"""What slower_than takes from the example server's ordinary requests, and how well it sees a slow one."""

from figures import Line, Results, Trial
from tree import PROGRAMS, Tree, Word, options
from turns import Player, in_turns

ROUNDS = 3
TURNS = 40
REQUESTS = 200  # in a turn, which so lasts for several samples


def handler_words(tree: Tree) -> list[Word]:
    """Each tree has its own example, since a later one may use options that an earlier tree lacks."""
    return [PROGRAMS / "handler.cpp", tree.source / "examples/server/handler.cpp", f"-I{tree.source}", "-g",
            *tree.flags]


def trials(tree: Tree) -> list[Trial]:
    def see_slow_calls() -> dict[str, float]:
        slow_ns = float(tree.run("./slow_calls", env=options("")))
        report = tree.top("kept.pb")
        return {"samples": report["total"] / 1e9 * report["rate_hz"] / report["calls"][0]["kept"],
                "off": tree.percent_off("kept.pb", slow_ns)}

    tree.compile_all({"handler": handler_words(tree), "slow_calls": [PROGRAMS / "slow_calls.cpp", "-g", *tree.flags]})
    settings = {"base": "profile=off", "profiled": "", "fixed": "hz=1000"}
    command = ["./handler", str(REQUESTS)]
    players = {label: Player(command, options(text), ["handle"]) for label, text in settings.items()}
    return [in_turns(tree, players, TURNS), see_slow_calls]


def lines(results: Results) -> list[Line]:
    base, samples = results["base:handle"], results["samples"]
    slowdown = results["profiled:handle"].percent_above(base)
    return [
        Line("the example server's handler under `slower_than`", slowdown, "%",
             f"{(base / REQUESTS / 1e3).show('µs')} a request unprofiled; "
             f"{results['fixed:handle'].percent_above(base).show('%')} with `hz=1000`",
             "1.5%", slowdown.median <= 1.5),
        Line("a kept call of 50 ms, with the same options", samples, "samples", "", "30", samples.median >= 30,
             results["off"]),
    ]
