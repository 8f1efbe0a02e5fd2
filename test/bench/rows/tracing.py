"""A traced call in each mode, beside Tracy, XRay and uftrace."""

from figures import Line, Results, Trial, is_below_all, listing
from rows.calls import against_bare, against_floor
from tree import PROGRAMS, Tree, Word, options

ROUNDS = 7
POINT = PROGRAMS / "point.cpp"
PEERS = ["Tracy", "XRay", "uftrace"]


def nexus_point(tree: Tree, mode: str) -> list[Word]:
    return [POINT, f'-DWITH_NEXUS="{mode}"', *tree.flags]


def uftrace_point(tree: Tree) -> list[Word]:
    return [tree.compile("uftrace_point.o", "-c", "-pg", POINT)]


def uftrace_record(program: str) -> list[Word]:
    return ["uftrace", "record", "--no-libcall", "--no-event", "--data=uftrace.data", program]


def trials(tree: Tree) -> list[Trial]:
    points = {mode: nexus_point(tree, mode) for mode in ("timestamp", "emit", "none")}
    tracy = tree.work.parent / "tracy"
    if tree.peers and (tracy / "include").exists():
        points["Tracy"] = [POINT, "-DWITH_TRACY", "-DTRACY_ENABLE", f"-I{tracy}/include/tracy", f"-L{tracy}/lib",
                           "-lTracyClient", f"-Wl,-rpath,{tracy}/lib"]
    if tree.peers:
        points["XRay"] = [POINT, "-DWITH_XRAY", "-fxray-instrument"]
    if tree.has_peer("uftrace"):
        points["uftrace"] = uftrace_point(tree)
    driver = tree.compile("bursts.o", "-c", PROGRAMS / "bursts.cpp")
    tree.compile_all({name: [driver, *words, "-lbenchmark"] for name, words in points.items()})

    # Left to itself, Tracy would also trace the whole system.
    environments = {"timestamp": options("trace_file=burst.pftrace"), "emit": options("trace_file=burst.log"),
                    "Tracy": {"TRACY_NO_SYS_TRACE": "1", "TRACY_ONLY_LOCALHOST": "1", "TRACY_NO_INVARIANT_CHECK": "1"}}
    return [
        tree.benchmark(name, uftrace_record("./uftrace") if name == "uftrace" else [f"./{name}"],
                       "^(floor|long)" if name == "none" else "^(floor|plain|bare|burst)", environments.get(name))
        for name in points
    ] + [tree.benchmark("new", ["./emit"], "^first", environments["emit"])]


def lines(results: Results) -> list[Line]:
    timed = results["timestamp:burst"]
    peers = {name: results[f"{name}:burst"] for name in PEERS}
    return [
        against_floor(results, "timestamped trace call, in a burst", "timestamp:burst", "timestamp:floor", 1.25),
        against_bare(results, "timestamp:burst", "timestamp:bare"),
        Line("the same, beside other tracers", timed, "ns", listing(peers, "ns"), "ahead of all",
             is_below_all(timed, peers.values())),
        against_floor(results, "`emit` call into a text file, above a plain call", "emit:burst", "emit:floor", 0.3,
                      above="emit:plain"),
        Line("added to each of a thread's first 130,000 traced calls, for the buffer's pages",
             results["new:first"] - results["emit:burst"], "ns", ""),
        against_floor(results, "dormant point, above a plain call", "none:long_point", "none:floor", 0.03,
                      above="none:long_plain"),
    ]
