import re
import subprocess
import sys
from pathlib import Path

from service import Service, eventually, reply_to


def check(trace, name="window.pftrace"):
    """Fails unless it is well nested. Returns the calls by function, and the summary."""
    Path(name).write_bytes(trace)
    summary = subprocess.check_output([sys.argv[1], name], text=True)
    assert " open=0 " in summary, summary
    return {function: int(calls) for calls, function in re.findall(r"calls=(\d+) .* function=(.*)", summary)}, summary


def until_shown(target, text):
    return eventually(lambda: text in (found := check(service.get(target)))[1] and found)


service = Service(["./a.out", "points"])
assert service.ask("awake") == 0
with_calls = 0
for _ in range(1000):
    calls, summary = check(service.get("/debug/nexus/trace?seconds=0.001&match=*"))
    assert set(calls) <= {"branch", "leaf"} and int(re.findall(r"max_depth=(\d+)", summary)[0]) <= 5, summary
    with_calls += bool(calls)
assert with_calls > 100, with_calls
eventually(lambda: service.ask("awake") == 0)

# Each of two requests gets what it has asked for, also from a child that is forked meanwhile.
service.ask("gentle")
leaves = service.send("/debug/nexus/trace?seconds=1&match=lea?")
eventually(lambda: service.ask("awake") == 1)
child = service.ask("fork")
calls, summary = until_shown("/debug/nexus/trace?seconds=0.1&match=branch", f"tid={child} ")
assert set(calls) == {"branch"}, summary
assert set(check(reply_to(leaves)[1])[0]) == {"leaf"}
eventually(lambda: service.ask("awake") == 0)
errors = service.end()
assert errors == "", errors

# The program's own trace has all of its own calls and no others, in a file or on stderr.
for options in ["trace_file=own.log", ""]:
    service = Service(["./a.out", "logged"], options)
    until_shown("/debug/nexus/trace?seconds=0.1&match=*", "function=logged")
    errors = service.end()
    own, summary = check(Path("own.log").read_bytes() if options else errors.encode(), "copy.log")
    requests = int(re.findall(r"requests=(\d+)", Path("truth").read_text())[-1])
    assert own == {"logged": requests} and "max_depth=1 " in summary, summary

service = Service(["./a.out", "hot"])
status, body = reply_to(service.send("/debug/nexus/trace?seconds=50&match=hot_point"))
assert status == 400 and b"over 64 MiB" in body, body
eventually(lambda: service.ask("awake") == 0)
service.end()
