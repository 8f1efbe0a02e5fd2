"""Runs ./a.out with `listen`, and writes its answers to two requests for allocations to first.pb and second.pb."""

import os
import socket
import subprocess
import time
from pathlib import Path

server = subprocess.Popen(["./a.out"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          env={**os.environ, "NEXUS_OPTIONS": "listen=unix:socket"})
server.stdout.readline()
for name in ["first.pb", "second.pb"]:
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(10)
        client.connect("socket")
        client.sendall(b"GET /debug/pprof/allocs?seconds=0.5 HTTP/1.0\r\nHost: localhost\r\n\r\n")
        head, body = client.makefile("rb").read().split(b"\r\n\r\n", 1)
    assert b" 200 " in head, (head, body)
    Path(name).write_bytes(body)
    time.sleep(0.1)
server.stdin.close()
assert server.wait(10) == 0
