"""await_collectors.py COMMAND...: runs it, and fails unless all that it started is gone 2 seconds after its end.

The exit status is the command's, as a shell gives it.
"""

import ctypes
import os
import subprocess
import sys
import time

PR_SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
status = subprocess.call(sys.argv[1:])
deadline = time.monotonic() + 2
try:
    while time.monotonic() < deadline:
        if os.waitpid(-1, os.WNOHANG)[0] == 0:
            time.sleep(0.005)
    sys.exit("a collector was still running 2 seconds after the program's end")
except ChildProcessError:
    sys.exit(128 - status if status < 0 else status)
