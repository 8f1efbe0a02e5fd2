"""slow_debuginfod.py DEBUG_FILE COPY PROFILE PROGRAM: runs the program against a debuginfod server on loopback.

The server holds its answer until the program has ended and closed its stderr. COPY is the profile as it was then.
"""

import http.server
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

debug_file, copy, profile, program = sys.argv[1:]
build_id = re.search(r"Build ID: (\w+)", subprocess.check_output(["llvm-readelf", "-n", debug_file], text=True))[1]
may_answer = threading.Event()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        may_answer.wait()
        if self.path != f"/buildid/{build_id}/debuginfo":
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(Path(debug_file).read_bytes())


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
environment = {**os.environ, "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
               "DEBUGINFOD_CACHE_PATH": os.path.abspath("cache"), "no_proxy": "127.0.0.1"}
subprocess.run([program], env=environment, capture_output=True, check=True, timeout=60)
shutil.copy(profile, copy)
may_answer.set()
deadline = time.monotonic() + 60
while Path(profile).read_bytes() == Path(copy).read_bytes():
    assert time.monotonic() < deadline, "the profile was not written again"
    time.sleep(0.02)
