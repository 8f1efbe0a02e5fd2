"""Differences of a few percent between programs, on a machine whose speed changes by more than that."""

import os
import statistics
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from figures import Trial
from tree import Tree, Word

WARM_UP_TURNS = 3


@dataclass(frozen=True)
class Player:
    """A program built on programs/turns.h."""

    command: Sequence[Word]
    env: dict[str, str]
    cases: Sequence[str]
    profile: str = ""  # of the whole program; "LABEL:off" is then how far its total is from the program's clock
    seconds_ahead: float = 0  # it has worked for this long before the first turn


def play(program: subprocess.Popen[str], case: str) -> float:
    assert program.stdin and program.stdout
    program.stdin.write(case + "\n")
    return float(program.stdout.readline().split()[0])


def in_turns(tree: Tree, players: dict[str, Player], turns: int) -> Trial:
    """All run side by side and take turns of some milliseconds on one core, so each meets the machine in the same
    state. Gives nanoseconds as "LABEL:CASE": the median for "base", and for the others that times their median
    ratio to it within a turn."""
    core = str(max(os.sched_getaffinity(0)))

    def measure(programs: dict[str, subprocess.Popen[str]], case: str) -> dict[str, float]:
        labels = [label for label in players if case in players[label].cases]
        times: dict[str, list[float]] = {label: [] for label in labels}
        for turn in range(-WARM_UP_TURNS, turns):
            labels.reverse()
            for label in labels:
                elapsed = play(programs[label], case)
                times[label] += [elapsed] if turn >= 0 else []
        base = times["base"]
        return {f"{label}:{case}": statistics.median(base) * statistics.median(t / b for t, b in zip(own, base))
                for label, own in times.items()}

    def start(stack: ExitStack, player: Player) -> subprocess.Popen[str]:
        clocks = {"CLOCKS": f"{player.profile}.ns"} if player.profile else {}
        program = stack.enter_context(tree.started(*player.command, env={**player.env, "CORE": core, **clocks}))
        worked_ns = 0.0
        while worked_ns < player.seconds_ahead * 1e9:
            worked_ns += play(program, player.cases[0])
        return program

    def trial() -> dict[str, float]:
        with ExitStack() as stack:
            programs = {label: start(stack, player) for label, player in players.items()}
            times = {name: ns for case in players["base"].cases for name, ns in measure(programs, case).items()}
        return times | {f"{label}:off": tree.percent_off(each.profile, tree.number_in(f"{each.profile}.ns"))
                        for label, each in players.items() if each.profile}

    return trial
