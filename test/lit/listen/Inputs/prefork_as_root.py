import gzip

from service import Service, eventually

service = Service(["./a.out", "nobody", "background"])
service.ask("fork")
for function in [b"compact", b"serve_in_child"]:
    eventually(lambda: function in gzip.decompress(service.get("/debug/pprof/profile?seconds=0.1")))
errors = service.end()
assert errors == "", errors
