import gzip

from service import Service, eventually

service = Service(["./a.out", "blocked"])
for _ in range(2):
    eventually(lambda: b"signals_blocked" in gzip.decompress(service.get("/debug/pprof/profile?seconds=0.5")))
errors = service.end()
assert errors == "", errors
