import gzip
import os
import re
import signal
import stat
import subprocess
from pathlib import Path

from service import Service, eventually, reply_to

PROFILE = "/debug/pprof/profile?seconds=0.05"


def refused(target, status, cause, **more):
    found, body = reply_to(service.send(target, **more))
    assert found == status and cause in body.decode() and body.count(b"\n") == 1, (target, found, body)


service = Service(["./a.out", "naps"], "profile=off")
assert "authentication" not in service.announcement
listening = [line.split()[1] for line in Path("/proc/net/tcp").open() if line.split()[3] == "0A"]
assert f"0100007F:{service.port:04X}" in listening and f"00000000:{service.port:04X}" not in listening
service.get(PROFILE + "&seconds=500&gc=1")

for seconds in ["0", "-1", "601", "1m", "nan", ""]:
    refused(f"/debug/pprof/profile?seconds={seconds}", 400, "is not a number from 0.001 to 600")
refused(PROFILE + "&hz=20001", 400, "hz: '20001' is not a whole number from 1 to 20000")
refused(PROFILE + "&secnds=1", 400, "did you mean 'seconds'?")
refused(PROFILE + "&format=%0A/etc/passwd", 400, "format: unknown value '\\x0a/etc/passwd'")
refused(PROFILE + "&function=a%00b", 400, "KEY=VALUE")
refused(PROFILE + "&function=" + "x" * 256, 400, "1 to 255 bytes")
refused(PROFILE + "&function=nap", 400, "matches no profiled function")
refused("/debug/nexus/trace", 400, "match=GLOB is required")
refused("/debug/nexus/trace?seconds=500&match=nap", 400, "matches none of the program's trace points")
refused("/debug/pprof/heap", 400, "add memory=on")
refused("/debug/pprof/../../a.out", 404, "no such endpoint")
refused(PROFILE, 405, "only GET", method="DELETE")
for host in ["example.invalid", "127.0.0.1.example.invalid", f"localhost.example.invalid:{service.port}"]:
    refused("/debug/pprof/", 403, "Host header", host=host)
for host in ["LOCALHOST:1", "127.0.0.1", f"[::1]:{service.port}"]:
    assert reply_to(service.send("/debug/pprof/", host))[0] == 200
assert reply_to(service.send("/debug/pprof/?" + "x" * 8192))[0] in (400, 413)

# A client that hangs up gives its place back, and those that say nothing hold none.
waiting = [service.send("/debug/pprof/profile?seconds=500") for _ in range(8)]
service.get("/debug/pprof/")
refused(PROFILE, 503, "8 requests are being served")
silent = [service.connect() for _ in range(70)]
assert silent[0].recv(1) == b""
waiting.pop().close()
eventually(lambda: reply_to(service.send(PROFILE))[0] == 200)

second = subprocess.run(["./a.out"], env={"NEXUS_OPTIONS": f"listen={service.port}"}, input="", text=True,
                        capture_output=True, check=True)
assert second.stderr == f"nexus: cannot listen on 127.0.0.1:{service.port}: it is in use\n", second.stderr
assert "requests=" in second.stdout and service.end() == ""

service = Service(["./a.out"], listen="127.0.0.1:0")
# A function that has not been called yet is no mistake.
service.get(PROFILE + "&function=handle")
refused(PROFILE + "&function=hadnle", 400, "matches no profiled function")

# A stopped process is served too.
child = service.ask("fork")
eventually(lambda: b"serve_in_child" in gzip.decompress(service.get(PROFILE)))
os.kill(child, signal.SIGSTOP)
eventually(lambda: all("(stopped)" in task.read_text() for task in Path(f"/proc/{child}/task").glob("*/status")))
Path("part.pb.gz").write_bytes(service.get("/debug/pprof/wall?seconds=0.05"))
os.kill(child, signal.SIGKILL)
top = subprocess.check_output(["nexus", "top", "part.pb.gz"], text=True)
assert "serve_in_child" in top and "it lacks" not in top, top
assert "no authentication" in service.announcement and service.end() == ""

# The reports say so if a process is missing.
service = Service(["./a.out"], "signal=RTMIN")
service.ask("fork")


def lacks_child():
    Path("part.pb.gz").write_bytes(service.get("/debug/pprof/wall?seconds=0.05"))
    top = subprocess.check_output(["nexus", "top", "part.pb.gz"], text=True)
    return re.search("^Flaws: .*it lacks 1 of the program's processes: .* real-time signal", top, re.MULTILINE)


eventually(lacks_child)
service.end()

# A socket is its owner's alone, goes away with the program, and takes the place of one that was left behind.
os.umask(0)
service = Service(["./a.out"], listen="unix:socket")
assert stat.S_IMODE(os.stat("socket").st_mode) == 0o600
os.kill(service.collector(), signal.SIGKILL)
service.end()
assert os.path.exists("socket")
service = Service(["./a.out", "daemon", "background"], listen="unix:socket")
service.ask("fork")
for function in [b"compact", b"serve_in_child"]:
    eventually(lambda: function in gzip.decompress(service.get(PROFILE)))
service.end()
eventually(lambda: not os.path.exists("socket"))

service = Service(["nexus", "run", "--listen", "0", "--whole", "-o", "run.folded", "./a.out", "--", "background"],
                  listen="")
eventually(lambda: b"compact" in gzip.decompress(service.get(PROFILE)))
service.end()
assert "compact" in Path("run.folded").read_text()
