"""How many calls a second reach the disk, with none lost: elapsed time from the start to the finished file."""

import shutil
from functools import partial

from figures import Line, Results, Trial, is_below_all
from rows.tracing import nexus_point, uftrace_point, uftrace_record
from tree import PROGRAMS, Tree, options

ROUNDS = 5
CALLS = 5_000_000
FILES = {"`.pftrace`": "sustained.pftrace", "`.json`": "sustained.json", "text": "sustained.log"}
KEPT = ["all", "slow", "100ms"]
UNIT = "M calls/s"


def trials(tree: Tree) -> list[Trial]:
    def into(file: str) -> dict[str, float]:
        seconds = tree.seconds("./sustained", str(CALLS), env=options(f"trace_file={file}"))
        size = (tree.work / file).stat().st_size
        (tree.work / file).unlink()
        return {file: CALLS / seconds / 1e6, f"size of {file}": size / CALLS}

    def uftrace() -> dict[str, float]:
        seconds = tree.seconds(*uftrace_record("./sustained_uftrace"), str(CALLS))
        size = sum(file.stat().st_size for file in (tree.work / "uftrace.data").glob("*.dat"))
        shutil.rmtree(tree.work / "uftrace.data")
        return {"uftrace": CALLS / seconds / 1e6, "size of uftrace": size / CALLS}

    def keeping(what: str) -> dict[str, float]:
        environment = options(f"trace_file=kept.pftrace trace_keep={what}")
        seconds = tree.seconds("./traced_requests", str(4 * CALLS), env=environment)
        (tree.work / "kept.pftrace").unlink()
        return {f"keep {what}": seconds / (4 * CALLS) * 1e9}

    tree.compile("traced_requests", PROGRAMS / "traced_requests.cpp", *nexus_point(tree, "timestamp"))
    tree.compile("sustained", PROGRAMS / "sustained.cpp", *nexus_point(tree, "timestamp"))
    found: list[Trial] = [partial(into, file) for file in FILES.values()]
    found += [partial(keeping, what) for what in KEPT]
    if tree.has_peer("uftrace"):
        tree.compile("sustained_uftrace", PROGRAMS / "sustained.cpp", *uftrace_point(tree))
        found.append(uftrace)
    return found


def lines(results: Results) -> list[Line]:
    found = []
    for name, file in FILES.items():
        rate = results[file]
        beside = f"{2 * rate.median:.0f} M events/s, {results[f'size of {file}'].median:.0f} bytes a call"
        line = Line(f"sustained trace into {name}", rate, UNIT, beside)
        if file.endswith(".pftrace"):
            peer = results["uftrace"]
            line = Line(line.measure, rate, UNIT, f"{beside}; uftrace {peer.show(UNIT)}", "ahead of uftrace",
                        is_below_all(rate * -1, [peer * -1]))
        found.append(line)
    whole, slow = results["keep all"], results["keep slow"]
    beside = f"`all` {whole.show('ns')}; `100ms` {results['keep 100ms'].show('ns')}"
    found.append(Line("a traced call with `trace_keep=slow`, sustained", slow, "ns", beside, "no more than `all`",
                      slow.median <= whole.median))
    return found
