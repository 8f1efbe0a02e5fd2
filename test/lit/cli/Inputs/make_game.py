"""Writes game.pb: one second of a frame loop by the wall clock, whose samples have times.

main     loads until 200 ms. Then a frame starts every 20 ms, updates for 4 ms and renders for 6. The frame at 500 ms
         waits 80 ms for a lock that loader holds, and 10 ms for a CPU. The one at 800 ms waits 30 ms for audio.
loader   decodes from 490 to 584 ms, and sleeps otherwise
audio    mixes from 800 to 834 ms
worker   two threads; the spans of one are merged over the first 400 ms
"""

import collections

from pprof import MS, WALL, Frame, Profile

STARTED_NS = 1_700_000_000_000_000_000
START_UP = ["clone3", "start_thread", "execute_native_thread_routine", "std::thread::_State_impl<F>::_M_run",
            "std::__invoke_impl<F>"]
MAIN = ["_start", "__libc_start_main", "__libc_start_call_main", Frame("main", "game.cpp", 90)]
DECODE = [*START_UP, "load_assets", Frame("engine::assets::streaming::TextureCache::decode_texture", "game.cpp", 20)]
MIX = [*START_UP, "play", "mix"]
TIDS = {"main": 1, "loader": 2, "audio": 3, "worker": 4}

spans = collections.defaultdict(list)


def spend(thread, stack, start, end, weight=0, **labels):
    """The times are milliseconds. A span with a weight was merged from several."""
    labels = {"thread": thread, "tid": TIDS[thread], "state": "running", **labels}
    spans[tuple(stack), tuple(labels.items())].append((start, end, weight))
    return end


def frame(start, holder=None, held=0, **labels):
    inside = [*MAIN, Frame("frame", "game.cpp", 60)]
    now = spend("main", [*inside, "update"], start, start + 4, **labels)
    if holder:
        stack = [*inside, "pthread_mutex_lock", "[held by]", *(DECODE if holder == "loader" else MIX)]
        now = spend("main", stack, now, now + held, state="blocked", lock="assets", holder=holder, **labels)
    if holder == "loader":
        now = spend("main", [*inside, "[waiting for a CPU]"], now, now + 10, state="blocked", **labels)
    return spend("main", [*inside, "render"], now, now + 6, **labels)


spend("main", [*MAIN, "load_level"], 0, 200)
frame(500, "loader", 80, call=1)
frame(800, "audio", 30, call=2)
for start in [*range(200, 500, 20), *range(600, 800, 20), *range(840, 1000, 20)]:
    spend("main", [*MAIN, "wait_for_vsync", "nanosleep"], frame(start), start + 20, state="blocked")
spend("loader", DECODE, 490, 584)
for start, end in (0, 490), (584, 1000):
    spend("loader", [*START_UP, "load_assets", "pthread_cond_wait", "__futex_wait"], start, end, state="blocked")
spend("audio", MIX, 800, 834)
spend("worker", [*START_UP, "work", "plan"], 0, 400, weight=90)
spend("worker", [*START_UP, "work", "walk"], 0, 400, weight=30)
spend("worker", [*START_UP, "work", "walk"], 900, 920, tid=5)

game = Profile(WALL).timeline(STARTED_NS, 1000)
for (stack, labels), parts in spans.items():
    game.sample(stack, sum(weight or end - start for start, end, weight in parts), sorted(parts), **dict(labels))
slowest = [(STARTED_NS + start * MS, ms * MS, 1, "main") for start, ms in [(500, 100), (800, 40), (200, 10)]]
game.calls("frame", [10 * MS] * 33 + [100 * MS, 40 * MS], slowest).write("game.pb")
