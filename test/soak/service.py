"""Runs service.cpp with `listen`, and is its client."""

import http.client
import os
import re
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

PATIENCE_SECONDS = 60
Result = TypeVar("Result")


def eventually(question: Callable[[], Result]) -> Result:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := question()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)
    return answer


class Service:
    def __init__(self, command: Sequence[str | Path], options: str = "", listen: str = "0") -> None:
        environment = {**os.environ, "NEXUS_OPTIONS": f"quiet {options}" + (f" listen={listen}" if listen else "")}
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        assert self.process.stdout and self.process.stderr
        self.pid = int(self.process.stdout.readline())
        self.path = listen.removeprefix("unix:") if listen.startswith("unix:") else None
        if not self.path:
            self.announcement = self.process.stderr.readline()
            self.port = int(re.findall(r"127\.0\.0\.1:(\d+)", self.announcement)[0])
            self.url = f"http://127.0.0.1:{self.port}"

    def ask(self, command: str) -> int:
        assert self.process.stdin and self.process.stdout
        print(command, file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())

    def connect(self) -> socket.socket:
        client = socket.socket(socket.AF_UNIX if self.path else socket.AF_INET)
        client.settimeout(PATIENCE_SECONDS)
        client.connect(self.path or ("127.0.0.1", self.port))
        return client

    def send(self, target: str, host: str = "localhost", method: str = "GET") -> socket.socket:
        client = self.connect()
        client.sendall(f"{method} {target} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
        return client

    def get(self, target: str) -> bytes:
        status, body = reply_to(self.send(target))
        assert status == 200, (target, status, body)
        return body

    def collector(self) -> int:
        with open(f"/proc/{self.pid}/maps") as maps, open(f"/proc/{self.pid}/mem", "rb") as memory:
            header = next(line for line in maps if "memfd:nexus" in line and int(line.split()[2], 16) == 0)
            memory.seek(int(header.split("-")[0], 16) + 16)
            return int.from_bytes(memory.read(4), "little")  # Header::collector_pid keeps its place.

    def end(self) -> str:
        """Writes what the program has measured to the file `truth`, and returns the rest of its stderr."""
        truth, errors = self.process.communicate(timeout=PATIENCE_SECONDS)
        assert self.process.returncode == 0, errors
        with open("truth", "a") as file:
            file.write(truth)
        return errors


def reply_to(client: socket.socket) -> tuple[int, bytes]:
    with client:
        response = http.client.HTTPResponse(client)
        response.begin()
        return response.status, response.read()
