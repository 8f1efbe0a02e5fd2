"""attached.py [--kill] [ATTACH_OPTION...] -- PROGRAM...: attaches to a program between two of its pauses.

The program prints a line when it is ready and another when its work is done, and waits for a line after each. The file
`truth` gets `cpu`, the milliseconds that its CPU clock shows between the two, and what else it prints.
With --kill, `nexus` is killed in mid-work.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path


def cpu_ms(pid: int) -> float:
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value) * 1000


def attach(pid: int, options: list[str]) -> subprocess.Popen[bytes]:
    """Returns once the progress line, which only a terminal gets, shows that sampling has begun."""
    reader, writer = os.openpty()
    nexus = subprocess.Popen(["nexus", "attach", "-o", "attached.pb", *options, str(pid)], stderr=writer,
                             env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"})
    os.close(writer)
    has_begun = threading.Event()

    def copy_errors() -> None:
        with open("errors", "wb", buffering=0) as errors, contextlib.suppress(OSError):
            while text := os.read(reader, 65536):
                errors.write(text)
                if b"samples; Ctrl-C" in text:
                    has_begun.set()

    threading.Thread(target=copy_errors).start()
    while not has_begun.wait(0.1):
        assert nexus.poll() is None, Path("errors").read_text()
    return nexus


def innermost(pid: int) -> int:
    """The program itself, if it was started through `unshare --fork`."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return innermost(int(children[0])) if children else pid


def main() -> None:
    dashes = sys.argv.index("--")
    options = [word for word in sys.argv[1:dashes] if word != "--kill"]
    program = subprocess.Popen(sys.argv[dashes + 1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                               bufsize=1)
    try:
        assert program.stdin and program.stdout and program.stdout.readline()
        pid = innermost(program.pid)
        nexus = attach(pid, options)
        before = cpu_ms(pid)
        program.stdin.write("\n")
        if "--kill" in sys.argv:
            time.sleep(0.05)
            nexus.kill()
        assert program.stdout.readline()
        used = cpu_ms(pid) - before
        nexus.send_signal(signal.SIGINT)
        assert nexus.wait() == (-signal.SIGKILL if "--kill" in sys.argv else 0), Path("errors").read_text()
        Path("truth").write_text(f"cpu={used}\n" + program.communicate("\n")[0])
        assert program.returncode == 0
    finally:
        program.kill()


if __name__ == "__main__":
    main()
