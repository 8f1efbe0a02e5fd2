"""What `listen` takes from a program while nobody asks for a profile."""

from figures import Line, Results, Trial
from tree import PROGRAMS, Tree, options
from turns import Player, in_turns

ROUNDS = 5
TURNS = 40
CASES = ["own", "libc", "heap"]


def trials(tree: Tree) -> list[Trial]:
    program = tree.compile("slowdown", PROGRAMS / "slowdown.cpp", "-g", *tree.flags)
    players = {label: Player([program], options(f"profile=off {text}"), CASES)
               for label, text in [("base", ""), ("listen", "listen=unix:listen.sock")]}
    return [in_turns(tree, players, TURNS)]


def lines(results: Results) -> list[Line]:
    own, libc, heap = (results[f"listen:{case}"].percent_above(results[f"base:{case}"]) for case in CASES)
    return [
        Line("slowdown with `listen` and no request", own, "%", f"with the time in libc {libc.show('%')}", "0.2%",
             max(own.median, libc.median) <= 0.2),
        Line("the same for a program with one thread that only makes and copies `shared_ptr`s", heap, "%", "", "0.5%",
             heap.median <= 0.5),
    ]
