import bisect
import gzip
import json
import subprocess
import sys
import threading
import time
from pathlib import Path

from service import Service, eventually, reply_to

pids = []
readings = []  # of the time and the sum of the CPU clocks


def read_clocks():
    while True:
        try:
            readings.append((time.time_ns(), sum(time.clock_gettime_ns(~pid << 3 | 2) for pid in pids)))
        except OSError:
            return
        time.sleep(0.002)


def cpu_at(time_ns):
    eventually(lambda: readings[-1][0] > time_ns)
    after = bisect.bisect(readings, (time_ns, 0))
    (start, low), (end, high) = readings[after - 1:after + 1]
    return low + (high - low) * (time_ns - start) / (end - start)


def numbers_of(message):
    """The top level of a protobuf message, as far as it has numbers."""
    rest, numbers = iter(message), {}

    def varint(byte):
        return byte if byte < 128 else byte - 128 | varint(next(rest)) << 7

    for byte in rest:
        key = varint(byte)
        numbers[key >> 3] = varint(next(rest))
        for _ in range(numbers[key >> 3] if key & 7 == 2 else 0):
            next(rest)
    return numbers


def top(*words):
    return json.loads(subprocess.check_output(["nexus", "top", "--json", *words]))


def check(*replies):
    """Their sum is the CPU time between the starts and the ends that they state."""
    total = truth = 0
    for asked_ns, seconds, (status, body) in replies:
        assert status == 200, body
        Path("window.pb.gz").write_bytes(body)
        numbers = numbers_of(gzip.decompress(body))
        start_ns, duration_ns = numbers[9], numbers[10]
        assert asked_ns <= start_ns and seconds * 1e9 <= duration_ns < time.time_ns() - start_ns
        total += top("window.pb.gz")["total"]
        truth += cpu_at(start_ns + duration_ns) - cpu_at(start_ns)
    print(f"{total / 1e6:.0f} ms of {truth / 1e6:.0f}")
    # On a busy machine a thread may run for eight ticks without a sample, which blurs an edge.
    assert abs(total - truth) <= 0.03 * truth + 50e6


def ask(seconds, more=""):
    asked_ns, client = time.time_ns(), service.send(f"/debug/pprof/profile?seconds={seconds}{more}")
    return lambda: (asked_ns, seconds, reply_to(client))


Path("stop").unlink(missing_ok=True)
service = Service(["./a.out", "background"], sys.argv[1])
pids += [service.pid, service.ask("fork")]
threading.Thread(target=read_clocks, daemon=True).start()
eventually(lambda: readings)
check(*[ask(0.5)() for _ in range(3)])

long = ask(1.5)
time.sleep(0.2)
short = ask(0.8, "&hz=2000")
time.sleep(0.2)
pids.append(service.ask("fork"))
short, long = short(), long()
check(short)
check(long)
for child in pids[1:]:
    assert top("--label", f"tid={child}", "--focus", "serve_in_child", "window.pb.gz")["total"] > 0

# A window that the program does not outlast has the time until then.
last = service.send("/debug/pprof/profile?seconds=500")
service.get("/debug/pprof/profile?seconds=0.2")
Path("stop").touch()
errors = service.end()
status, body = reply_to(last)
assert status == 200 and b"compact" in gzip.decompress(body) and errors == "", (status, errors)
