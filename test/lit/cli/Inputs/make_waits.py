"""Writes waits.pb: one second by the wall clock, with a wait of each kind.

main     waits for a worker from 100 to 200 ms, and then for one thing after another. Its waits for a worker from 500 to
         600 ms are merged. Its slowest call ends in a wait for disk, at 700 ms.
worker   two threads. One compacts, and then waits for disk until 190 ms. The other is idle.
disk     syncs from 160 to 190 ms
"""

from pprof import MS, WALL, Frame, Profile

STARTED_NS = 1_700_000_000_000_000_000
THREADS = {1: "main", 2: "worker", 3: "worker", 4: "disk"}
HANDLE = ["main", "handle"]
GET = [*HANDLE, "std::future<int>::get", "[woken by]"]
WORK = ["clone3", "start_thread", "work"]
SYNC = ["clone3", "start_thread", "sync_disk"]
FLUSH = [*WORK, "flush", "pthread_cond_wait", "[woken by]", *SYNC]
QUERY = [Frame("serve", "/src/server.cpp", 12), Frame("query", "/src/db.cpp", 42)]

waits = Profile(WALL).timeline(STARTED_NS, 1000)


def spend(tid, stack, *spans, state="blocked", **labels):
    ms = sum(sum(weight) or end - start for start, end, *weight in spans)
    waits.sample(stack, ms, spans, thread=THREADS[tid], tid=tid, state=state, **labels)


spend(1, [*HANDLE, "compute"], (0, 100), (200, 210), (600, 650), state="running")
spend(1, [*GET, *WORK, "compact"], (100, 160), (500, 600, 25), waker="worker")
spend(1, [*GET, *FLUSH], (160, 190), waker="worker")
spend(1, [*GET, *WORK, "reply"], (190, 200), waker="worker")
spend(1, [*HANDLE, "ask", "__recv"], (210, 330), target="tcp 127.0.0.1:5432")
spend(1, [*HANDLE, "pthread_mutex_lock", "[held by]", "save"], (330, 375), lock="sessions", holder="saver")
spend(1, [*HANDLE, "retry", "usleep", "clock_nanosleep"], (375, 410))
spend(1, [*HANDLE, "[waiting for a CPU]"], (410, 430))
spend(1, [*HANDLE, "log", "__write"], (430, 440), target="/tmp/<b>a\nb")
spend(1, [*HANDLE, "[unsampled]"], (440, 455))
spend(1, [*HANDLE, "[stopped]"], (455, 460))
spend(1, [*GET, *SYNC], (650, 700), waker="disk")
spend(2, [*WORK, "compact"], (100, 160), state="running")
spend(2, FLUSH, (160, 190), waker="disk")
spend(2, [*WORK, "reply"], (190, 200), state="running")
spend(3, [*WORK, "pthread_cond_wait", "__futex_wait"], (0, 245))
spend(4, SYNC, (160, 190), state="running")
spend(1, [*QUERY, Frame("asio::async_read", "/usr/include/asio.hpp", 7), "[suspended]"], (800, 870))
spend(1, [QUERY[0], "[suspended]"], (870, 900))
waits.calls("handle", [700 * MS], [(STARTED_NS, 700 * MS, 1, "main")]).write("waits.pb")
