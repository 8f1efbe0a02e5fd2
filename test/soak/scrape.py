"""Scrapes one program for a long time, beside clients that stall, hang up and send garbage. Start it with scrape.sh."""

import argparse
import gzip
import json
import os
import random
import re
import shlex
import shutil
import socket
import struct
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from service import Service, eventually, reply_to

SOURCES = Path(__file__).resolve().parent
ROOT = SOURCES.parents[1]
TARGETS = ["/debug/pprof/profile?seconds=0.3", "/debug/pprof/wall?seconds=0.3", "/debug/pprof/allocs?seconds=0.3",
           "/debug/pprof/heap", "/debug/nexus/trace?seconds=0.1&match=*"]


def require(holds: bool, failure: str) -> None:
    if not holds:
        sys.exit(f"scrape: {failure}")


class Clients:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.random = random.Random(1)
        self.stalled: deque[socket.socket] = deque()
        self.answers = self.refusals = self.offences = 0

    def scrape(self) -> None:
        for target in TARGETS:
            status, body = reply_to(self.service.send(target))
            # The others may hold every place for a moment.
            require(status in (200, 503), f"{target}: {status} {body!r}")
            if status == 200 and "trace" not in target:
                require(b"count" in gzip.decompress(body), f"{target}: the answer is no profile")
            self.answers += status == 200
            self.refusals += status == 503

    def offend(self) -> None:
        request = f"GET {self.random.choice(TARGETS)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        half = request[:self.random.randrange(len(request))]
        noise = self.random.randbytes(self.random.choice([1, 100, 100_000]))
        client = self.service.connect()
        with suppress(ConnectionError):
            client.sendall(self.random.choice([b"", half, half + noise, noise, noise, request, request + noise]))
        time.sleep(0.03)
        if self.random.random() < 0.3:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        if self.random.random() < 0.5:
            self.stalled.append(client)
        else:
            client.close()
        if len(self.stalled) > 100:
            self.stalled.popleft().close()
        self.offences += 1

    def run_for(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds

        def repeat(step: Callable[[], None]) -> None:
            while time.monotonic() < deadline:
                step()

        with ThreadPoolExecutor() as pool:
            list(pool.map(repeat, [self.scrape, self.offend]))
        while self.stalled:
            self.stalled.pop().close()


def descriptors_of(pid: int) -> list[str]:
    links = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            links.append(os.readlink(link))
    return links


def count_sockets(pid: int) -> int:
    return sum("socket" in link for link in descriptors_of(pid))


def count_lasting_descriptors(pid: int) -> int:
    """Perf events come and go with the program's calls, files with its writes, and libraries open as they are met."""
    return sum(not re.search(r"perf_event|^/(?!memfd)", link) for link in descriptors_of(pid))


def least_of(count: Callable[[int], int], pid: int) -> int:
    """Over a moment, in which the last request's descriptors are closed."""
    counts = []
    for _ in range(10):
        counts.append(count(pid))
        time.sleep(0.02)
    return min(counts)


def measure(service: Service, own_sockets: int) -> dict[str, int]:
    """Once all clients have gone."""
    collector = service.collector()
    eventually(lambda: count_sockets(collector) <= own_sockets)
    service.get(TARGETS[0])
    figures = {}
    for name, pid in [("collector", collector), ("program", service.pid)]:
        status = Path(f"/proc/{pid}/status").read_text()
        figures[f"{name}'s kilobytes"] = int(re.findall(r"RssAnon:\s*(\d+)", status)[0])
        figures[f"{name}'s threads"] = int(re.findall(r"Threads:\s*(\d+)", status)[0])
        figures[f"{name}'s descriptors"] = least_of(count_lasting_descriptors, pid)
    return figures


def check_own_file(nexus: Path) -> str:
    truth = dict(line.split("=") for line in Path("truth").read_text().split())
    requests, cpu_ms = float(truth["requests"]), float(truth["request_cpu"])
    top = json.loads(subprocess.check_output([nexus, "top", "--json", "own.pb"]))
    require([entry["calls"] for entry in top["calls"]] == [requests] * 2, f"own.pb lacks some of {requests} calls")
    share = top["total"] / 1e6 / cpu_ms
    require(abs(share - 1) < 0.03 + 3 / cpu_ms ** 0.5, f"own.pb has {share:.1%} of the CPU time")
    return f"own.pb has all {requests:.0f} calls, and {share:.1%} of their CPU time"


def main() -> None:
    parser = argparse.ArgumentParser(prog="test/soak/scrape.sh", description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--growth", type=int, default=2000, metavar="KB",
                        help="the most that either process may grow; a short run is still warming up")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build")
    parser.add_argument("--work", type=Path, default=ROOT / "build/scrape", help="a folder, which is emptied")
    arguments = parser.parse_args()
    nexus = arguments.prefix.resolve() / "bin/nexus"
    shutil.rmtree(arguments.work, ignore_errors=True)
    arguments.work.mkdir(parents=True)
    os.chdir(arguments.work)
    compiler, flags = (shlex.split(subprocess.check_output([nexus, "flags", *more], text=True))
                       for more in [["--compiler"], []])
    subprocess.run([*compiler, "-std=c++20", "-O2", "-pthread", f"-I{ROOT}/test/lit/support", SOURCES / "service.cpp",
                    *flags, "-o", "service"], check=True)

    service = Service(["./service", "requests", "background", "locks", "garbage", "points"], "memory=on")
    service.ask("gentle")
    service.get("/debug/pprof/heap")
    own_sockets = least_of(count_sockets, service.collector())
    clients = Clients(service)
    clients.run_for(arguments.seconds / 4)
    early = measure(service, own_sockets)
    clients.run_for(arguments.seconds * 3 / 4)
    late = measure(service, own_sockets)
    errors = service.end()

    print(f"{clients.answers} answers and {clients.refusals} refusals, beside {clients.offences} bad clients")
    for name in early:
        most = arguments.growth if name.endswith("kilobytes") else 0
        print(f"{name}: {early[name]} after a quarter of the time, {late[name]} at the end")
        require(late[name] - early[name] <= most, f"the {name} have grown by more than {most}")
    require(not errors, errors)
    require(clients.answers > clients.refusals, "most scrapes were refused")
    print(check_own_file(nexus))


if __name__ == "__main__":
    main()
