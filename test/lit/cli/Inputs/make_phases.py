"""Writes profiles of a second whose samples have times: phases.pb, the same a day later, and one with memory."""

from pprof import MS, WALL, Profile


def phases(start_ns, slowest_ms, types=WALL):
    profile = Profile(types).timeline(start_ns, 1000)
    padding = [0] * (len(types) - 2)

    def add(stack, spans, thread, tid, state="running"):
        ms = sum(end - start for start, end in spans)
        profile.sample(stack, [ms, ms * MS, *padding], spans, thread=thread, tid=tid, state=state)

    add(["main", "load"], [(0, 300)], "main", 1)
    add(["main", "frame", "draw"], [(300, 500), (560, 1000)], "main", 1)
    add(["main", "frame", "pthread_mutex_lock", "[held by]", "unpack", "[waiting for a CPU]"], [(500, 550)], "main", 1,
        "blocked")
    add(["main", "frame", "draw", "[waiting for a CPU]"], [(550, 560)], "main", 1, "blocked")
    add(["work", "unpack", "memcpy"], [(480, 550)], "worker", 2)
    add(["work", "idle"], [(0, 20), (700, 900)], "worker", 3, "blocked")
    add(["fetch", "[suspended]"], [(0, 5)], "worker", 3, "blocked")
    slowest = [(start_ns + 500 * MS, slowest_ms * MS, 1, "main"), (start_ns + 300 * MS, 20 * MS, 1, "main")]
    return profile.calls("frame", [slowest_ms * MS, 20 * MS], slowest).calls(
        "load", [MS], [(start_ns, MS, 1, "main")])


START = 1_800_000_000 * 10**9
phases(START, 60).write("phases.pb")
phases(START + 86_400 * 10**9, 80).write("later.pb")
phases(START, 60, (*WALL, ("alloc_space", "bytes"))).sample(["main"], [0, 0, 64]).write("memory.pb")
Profile(WALL).timeline(START, 100).sample(["serve"], 20, [(0, 20)]).calls(
    "serve", [20 * MS, MS], [(START, 20 * MS, 1, "main"), (START + 50 * MS, MS, 1, "main")], " kept=1").write("kept.pb")
Profile(WALL).sample(["main"], 5).write("untimed.pb")
