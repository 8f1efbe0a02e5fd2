import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from service import Service, eventually

CALLS = 900_000
pool = ThreadPoolExecutor(8)


def start(name, options):
    """Returns the program, and the FIFO that its trace goes to."""
    os.mkdir(name)
    os.mkfifo(f"{name}/t.pftrace")
    reader = os.open(f"{name}/t.pftrace", os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(reader, True)
    return Service(["./a.out"], f"quiet=off dir={name} trace_file=t.pftrace {options}"), open(reader, "rb")


def calls_in(trace, file):
    Path(file).write_bytes(trace)
    return int(re.findall(r"total calls=(\d+) open=0 ", subprocess.check_output([sys.argv[1], file], text=True))[0])


def serves_requests(service):
    eventually(lambda: b"tick" in service.get("/debug/nexus/trace?seconds=0.05&match=tick"))
    service.get("/debug/pprof/profile?seconds=0.05")


def drop_never_waits():
    service, reader = start("drop", "trace_overflow=drop")
    service.ask("flood")
    service.ask("work")
    assert Path("drop/work.pb").exists()
    serves_requests(service)
    trace = pool.submit(reader.read)
    errors = service.end()
    kept, dropped = map(int, re.findall(r"(\d+) events; (\d+) events dropped", errors)[0])
    assert kept + dropped == 2 * CALLS and kept == 2 * calls_in(trace.result(), "drop.pftrace"), errors


def wait_loses_nothing():
    service, reader = start("wait", "")
    flood = pool.submit(service.ask, "flood")
    eventually(lambda: reader.peek(1))
    time.sleep(0.5)
    serves_requests(service)
    assert not flood.done()
    trace = pool.submit(reader.read)
    flood.result()
    errors = service.end()
    assert "dropped" not in errors and calls_in(trace.result(), "wait.pftrace") == CALLS, errors


def program_outlives_stalled_stderr():
    """Nexus's own lines have no room either."""
    service = Service(["./a.out"], "quiet=off dir=stderr trace_file=/dev/stderr")
    collector = service.collector()
    for command in ["flood", "flood", "work"]:
        service.ask(command)
    serves_requests(service)
    peak_kb = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{collector}/status").read_text())[0])
    assert peak_kb < 90_000, peak_kb
    service.process.stdin.close()
    assert service.process.wait(60) == 0 and Path("stderr/work.pb").exists()
    text = service.process.stderr.read()
    assert "nothing could be written for 5 seconds" in text and "not answered" not in text
    kept, dropped = map(int, re.findall(r"(\d+) events; (\d+) events dropped", text)[0])
    assert kept + dropped == 4 * CALLS and len(re.sub(r"nexus: .*\n", "", text).splitlines()) == kept


for done in [pool.submit(each) for each in [drop_never_waits, wait_loses_nothing, program_outlives_stalled_stderr]]:
    done.result()
