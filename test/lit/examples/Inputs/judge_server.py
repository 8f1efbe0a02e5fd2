"""judge_server.py OUTPUT STACKS: holds `pprof -traces` of the example server against what the server measured."""

import re
import sys
from pathlib import Path

# What each cause's stacks must hold below the function that is to blame.
CAUSES = {"passes_filter": "regex", "connect_with_retry": "nanosleep", "look_up_session": "mutex_lock"}


def read_stacks(text: str) -> list[tuple[float, str]]:
    """Milliseconds, and the frames from the leaf up, one a line."""
    found = re.findall(r"^ *([\d.]+)ns +(.*?)^-----", text, re.MULTILINE | re.DOTALL)
    return [(float(ns) / 1e6, frames) for ns, frames in found]


def main(output: str, stacks: list[tuple[float, str]]) -> int:
    def time_in(*frames: str) -> float:
        return sum(ms for ms, stack in stacks if re.search(".*?".join(frames), stack, re.DOTALL))

    def measured_in(step: str) -> float:
        return float(re.findall(step + r" (\d+) ms", output)[0])

    verdicts = []
    for caller, callee in CAUSES.items():
        measured = measured_in(caller)
        shown = time_in(caller, "server::handle", "serve\\b")
        blamed = time_in(callee, caller)
        holds = measured > 0 and abs(shown - measured) <= 0.1 * measured and blamed >= 0.9 * shown
        verdicts.append((holds, f"{caller} {shown:.0f} ms, {blamed:.0f} in {callee}; measured {measured:.0f} ms"))
    # On a busy machine a request can be slow only because it waited for a core, and then belongs in the profile.
    # Such a wait can show in the handler itself.
    shown = 1 - time_in("|".join(CAUSES)) / time_in("")
    measured = measured_in("rank_results") / time_in("")
    finding = f"{shown:.1%} in rank_results and the handler itself; measured {measured:.1%}"
    verdicts.append((abs(shown - measured) < 0.05, finding))
    held, waited = time_in("save_sessions", "held by", "look_up_session"), time_in("mutex_lock", "look_up_session")
    verdicts.append((held >= 0.8 * waited, f"{held:.0f} of {waited:.0f} ms waited for save_sessions"))
    unrelated = sum(ms for ms, stack in stacks if re.search("rotate_logs|save_sessions", stack.split("[held by]")[-1]))
    verdicts.append((unrelated == 0, f"{unrelated:.0f} ms on background threads"))

    for holds, finding in verdicts:
        print("right:" if holds else "wrong:", finding)
    return 0 if all(holds for holds, _ in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).read_text(), read_stacks(Path(sys.argv[2]).read_text())))
