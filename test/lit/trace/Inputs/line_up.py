"""Holds the events in the files `parent` and `child` against each other, and against the boot clock in `truth`."""

import re


def call_ms(process, function):
    with open(process) as events:
        return [int(ns) / 1e6 for ns in re.findall(rf"^\d+ (\d+) +\w+ {function}$", events.read(), re.MULTILINE)]


with open("truth") as lines:
    for process, ms in (line.split("=") for line in lines):
        start, end = call_ms(process, "tell_time")
        assert start - 2 <= float(ms) <= end + 2, (process, start, ms, end)

wait_start, wait_end = call_ms("parent", "wait_for_child")
child_start, child_end = call_ms("child", "tell_time")
assert wait_start <= child_start <= child_end <= wait_end, (wait_start, child_start, child_end, wait_end)
