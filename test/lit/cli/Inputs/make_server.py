"""Writes server.pb, a wall-clock profile of 1000 ms, and before.pb and after.pb, two runs to compare."""

from pprof import MS, WALL, Frame, Profile, field

STARTED_NS = 1_700_000_000_000_000_000
STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
PUSH_BACK = f"std::vector<{STRING}, std::allocator<{STRING} > >::push_back"

main = Frame("main", "src/main.cpp", 9)
handle = Frame("handle", "src/server.cpp", 30)
push_back = Frame(PUSH_BACK, "include/vector", 1200, inlined=True)
first = {"thread": "worker-1", "tid": 11, "function": "handle"}
second = {"thread": "worker-2", "tid": 12, "function": "handle"}

server = Profile(WALL).raw(field(9, STARTED_NS))
server.sample([main, handle, Frame("parse", "src/parse.cpp", 41)], 300, state="running", **first)
server.sample([main, handle, Frame("parse", "src/parse.cpp", 44), push_back, "malloc"], 100, state="running", **second)
server.sample([main, handle, "render", "render", "malloc"], 150, state="running", **first)
server.sample([main, handle, "wait_for_lock"], 250, state="blocked", **second)
server.sample([main, "report"], 200, state="running", **first)
slowest = [(STARTED_NS + 100 * MS * i, (50 - i) * MS, 12, "worker-2") for i in range(10)]
server.calls("handle", [2 * MS] * 90 + [call[1] for call in slowest], slowest)
server.comment("rate_hz=999 lost=2").write("server.pb")

for path, samples, durations in [
    ("before.pb", {"parse": 1000, "render": 1000, "log": 400, "legacy": 100}, [2 * MS] * 98 + [10 * MS] * 2),
    ("after.pb", {"parse": 1500, "render": 1030, "log": 200, "cache": 20}, [3 * MS] * 147 + [5 * MS] * 3),
]:
    run = Profile().calls("handle", durations)
    for name, count in samples.items():
        run.sample(["main", name], count)
    run.write(path)
