import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from service import Service, eventually, reply_to


def shows(function, seconds=0.05):
    status, body = reply_to(service.send(f"/debug/nexus/trace?seconds={seconds}&match=in_*"))
    assert status == 200, body
    return function in body


service = Service(["./a.out"])
assert not shows(b"in_library")
for _ in range(2):
    assert service.ask("./macro.so") == 1
    eventually(lambda: shows(b"in_library"))
    assert service.ask("./missing.so") == 0
    assert not shows(b"in_library")

with ThreadPoolExecutor() as pool:
    # The loader maps the library, and then waits for the one that it needs.
    os.unlink("libslow.so")
    os.mkfifo("libslow.so")
    loaded = pool.submit(service.ask, "./slow.so")
    with open("libslow.so", "wb"):
        assert "/slow.so" in Path(f"/proc/{service.pid}/maps").read_text()
        eventually(lambda: shows(b"in_program"))
    assert loaded.result() == 0

# A macro is first passed while a window is open.
window = service.send("/debug/nexus/trace?seconds=500&match=in_*")
shows(b"in_program")
assert service.ask("./macro.so") == 1
eventually(lambda: shows(b"in_library"))
errors = service.end()
assert b"in_library" in reply_to(window)[1] and errors == "", errors
