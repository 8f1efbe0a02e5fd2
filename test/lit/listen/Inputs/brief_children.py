import os
from pathlib import Path

from service import Service

# On one core, the child often runs to its end as soon as the collector lets it go.
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
service = Service(["./a.out"], "memory=on")
for _ in range(200):
    service.ask("fill in child")
Path("heap.pb.gz").write_bytes(service.get("/debug/pprof/heap"))
errors = service.end()
assert errors == "", errors
