import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
import sys
from pathlib import Path

from service import Service, eventually, reply_to


def pprof(*words):
    return subprocess.check_output(["go", "tool", "pprof", "-symbolize=none", *words], text=True)


def flat(function, *words):
    found = re.search(rf"^ *(\d+)B? .* {function}$", pprof("-top", "-nodefraction=0", *words), re.MULTILINE)
    return int(found[1]) if found else 0


os.environ["PPROF_TMPDIR"] = os.getcwd()
service = Service(["./a.out", "requests", "background", "locks", "garbage", "naps"], "memory=on")
base = service.url + "/debug/pprof"
assert service.ask("descriptors") == 4, "the program has its three streams, and the listing"
for endpoint in ["profile", "wall", "allocs", "heap", "trace"]:
    assert f"/{endpoint}?".encode() in service.get("/debug/pprof/")

service.ask("fill")
service.ask("fill")
service.ask("evict")
with ThreadPoolExecutor() as pool:
    cpu = pool.submit(pprof, "-proto", "-output=profile.pb.gz", base + "/profile?seconds=2")
    wall = pool.submit(pprof, "-proto", "-output=wall.pb.gz", base + "/wall?seconds=2")
    pprof("-proto", "-output=allocs.pb.gz", base + "/allocs?seconds=1")
    pprof("-proto", "-output=heap.pb.gz", base + "/heap")
    cpu.result(), wall.result()

raw = pprof("-raw", "allocs.pb.gz")
assert "PeriodType: space bytes" in raw, raw
assert "alloc_objects/count alloc_space/bytes[dflt] inuse_objects/count inuse_space/bytes\n" in raw, raw
assert flat("make_garbage", "-unit=B", "allocs.pb.gz") > 10_000 and flat("fill_cache", "-unit=B", "allocs.pb.gz") == 0
assert flat("fill_cache", "-unit=B", "heap.pb.gz") == 8 << 20
assert flat("fill_cache", "-unit=B", "-sample_index=alloc_space", "heap.pb.gz") == 16 << 20

# The totals keep what ended children have allocated, at whatever moment their sessions end.
for children in range(1, 4):
    service.ask("fill in child")
    Path("heap.pb.gz").write_bytes(service.get("/debug/pprof/heap"))
    assert flat("fill_cache", "-unit=B", "-sample_index=alloc_space", "heap.pb.gz") == (2 + children) * 8 << 20

# Each call from here on takes 20 ms.
service.ask("slow")
naps = service.send("/debug/pprof/wall?seconds=0.5&function=nap")
page = service.send("/debug/pprof/profile?seconds=0.5&format=html")
plain = service.send("/debug/pprof/profile?seconds=0.5&labels=off&hz=100")
Path("inside.pb.gz").write_bytes(service.get("/debug/pprof/profile?seconds=1.5&function=hand*"))
Path("naps.pb.gz").write_bytes(reply_to(naps)[1])
Path("plain.pb.gz").write_bytes(reply_to(plain)[1])
# A reply's samples have their times, from the request's start.
for part in [["--to", "0.5s"], ["--from", "1s", "--to", "1.5s"]]:
    assert json.loads(subprocess.check_output(["nexus", "top", "--json", *part, "inside.pb.gz"]))["total"] > 0, part
raw = pprof("-raw", "plain.pb.gz")
assert "Period: 10000000\n" in raw and "thread:[" not in raw and "thread:[" in pprof("-raw", "inside.pb.gz"), raw
status, html = reply_to(page)
assert status == 200 and b"compact" in html and b"burn(5)" not in html

# A thread outside every call is not sampled between requests. Without perf events it still has its ticks.
if "has-perf" in sys.argv:
    eventually(lambda: service.ask("signals") == 0)
assert service.ask("descriptors") == 4
errors = service.end()
assert errors == "", errors
