"""attach_to_redis.py: attaches to a redis-server of its own while that is under load, and writes the file `truth`."""

import signal
import subprocess
import time
from pathlib import Path

from attached import attach, cpu_ms

server = subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", "redis.sock", "--save", ""],
                          stdout=subprocess.DEVNULL)
try:
    while not Path("redis.sock").exists():
        assert server.poll() is None
        time.sleep(0.02)
    nexus = attach(server.pid, [])
    before = cpu_ms(server.pid)
    while cpu_ms(server.pid) - before < 700:
        subprocess.run(["redis-benchmark", "-s", "redis.sock", "-n", "30000", "-c", "10", "-P", "10", "-r", "100000",
                        "-t", "set,get,lpush,zadd"], stdout=subprocess.DEVNULL, check=True)
    Path("truth").write_text(f"cpu={cpu_ms(server.pid) - before}\n")
    nexus.send_signal(signal.SIGINT)
    assert nexus.wait() == 0 and server.poll() is None
finally:
    server.kill()
