"""Writes locks.pb: 1000 ms by the wall clock, most of it spent waiting for two locks."""

from pprof import WALL, Profile

waits = ["main", "handle", "pthread_mutex_lock"]
locks = Profile(WALL)
locks.sample(["main", "compute"], 200, state="running")
locks.sample([*waits, "[held by]", "saver", "save", "nanosleep"], 450, state="blocked", lock="sessions", holder="saver")
locks.sample([*waits, "[held by]", "compact"], 100, state="blocked", lock="sessions", holder="compactor")
locks.sample(waits, 50, state="blocked", lock="sessions")
locks.sample([*waits, "[held by]", "swap", "pthread_mutex_lock", "[held by]", "other", "[deadlock]"], 200,
             state="blocked", lock="<b>queue", holder="mover")
locks.write("locks.pb")
