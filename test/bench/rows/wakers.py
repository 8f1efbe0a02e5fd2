"""What waits=on adds to a notification that wakes nobody, and takes from the example server's ordinary requests."""

from figures import Line, Results, Trial
from rows.waiting import REQUESTS, TURNS, handler_words
from tree import PROGRAMS, Tree, options
from turns import Player, in_turns

ROUNDS = 3
NOTIFICATIONS = 1_000_000  # in a turn


def trials(tree: Tree) -> list[Trial]:
    tree.compile_all({"handler": handler_words(tree), "notify": [PROGRAMS / "notify.cpp", *tree.flags]})

    def compare(command: list[str], case: str, base: str) -> Trial:
        settings = {"base": base, "waits": "waits=on"}
        return in_turns(tree, {label: Player(command, options(text), [case]) for label, text in settings.items()},
                        TURNS)

    return [compare(["./notify", str(NOTIFICATIONS)], "notify", ""),
            compare(["./handler", str(REQUESTS)], "handle", "profile=off")]


def lines(results: Results) -> list[Line]:
    base = results["base:notify"] / NOTIFICATIONS
    added = results["waits:notify"] / NOTIFICATIONS - base
    slowdown = results["waits:handle"].percent_above(results["base:handle"])
    return [
        Line("`waits=on`, added to a `notify_one` without a sleeper", added, "ns", f"to {base.show('ns')}", "3 ns",
             added.median <= 3),
        Line("the example server's handler with `waits=on`", slowdown, "%", "", "3%", slowdown.median <= 3),
    ]
