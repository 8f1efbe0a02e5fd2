from pathlib import Path

from service import Service, reply_to

service = Service(["./a.out"], listen="unix:socket")
status, body = reply_to(service.send("/debug/pprof/wall?seconds=0.8"))
assert status == 200, body
Path("answer.pb.gz").write_bytes(body)
service.end()
