"""What `nexus run` takes from PostgreSQL under pgbench's select-only load. Both ends switch twice a transaction."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from figures import Line, Results, Trial
from processes import cpu_seconds_of_family
from tree import Tree, Word, output_of

ROUNDS = 3
SECONDS = 8
TURN_SECONDS = 0.1
CLIENTS = 4
# PostgreSQL refuses to run as root.
AS_USER = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []


def tool(name: str) -> Path:
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")) or [shutil.which(name)]
    return Path(found[-1] or sys.exit(f"bench: PostgreSQL's {name} is not installed"))


@contextmanager
def server(data: Path, *before: Word) -> Iterator[int]:
    """A new database, which is served on a Unix socket in its own folder only. Gives the server's pid."""
    output_of(*AS_USER, tool("initdb"), "--no-sync", "--auth=trust", "--username=bench", data, cwd=data.parent)
    command = [*AS_USER, *before, tool("postgres"), *(["--"] if before else []), "-D", data, "-k", data, "-h", "", "-F"]
    with subprocess.Popen(command, cwd=data.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while subprocess.run([tool("pg_isready"), "-q", "-h", data, "-U", "bench"]).returncode != 0:
            if process.poll() is not None:
                raise subprocess.CalledProcessError(process.returncode, command)
            time.sleep(0.1)
        pid = int((data / "postmaster.pid").read_text().split()[0])
        try:
            output_of(*pgbench(data), "--initialize")
            yield pid
        finally:
            os.kill(pid, signal.SIGINT)


def pgbench(data: Path) -> list[Word]:
    return [tool("pgbench"), "-h", data, "-U", "bench", "postgres"]


def transactions_per_second(folders: list[Path]) -> list[float]:
    """The clients of the servers take turns, so that each meets the machine in the same state."""
    load = ["--select-only", "--no-vacuum", f"--client={CLIENTS}", "--jobs=2", f"--time={SECONDS}"]
    with ExitStack() as stack:
        clients = []
        for data in folders:
            clients.append(stack.enter_context(subprocess.Popen([*pgbench(data), *load], stdout=subprocess.PIPE,
                                                                text=True)))
            clients[-1].send_signal(signal.SIGSTOP)
            stack.callback(clients[-1].send_signal, signal.SIGCONT)
        seconds = [0.0] * len(clients)
        while any(client.poll() is None for client in clients):
            for index, client in enumerate(clients):
                start = time.perf_counter()
                client.send_signal(signal.SIGCONT)
                while client.poll() is None and time.perf_counter() - start < TURN_SECONDS:
                    time.sleep(TURN_SECONDS / 10)
                client.send_signal(signal.SIGSTOP)
                seconds[index] += time.perf_counter() - start
        counts = [re.findall(r"actually processed: (\d+)", client.communicate()[0])[0] for client in clients]
    return [int(count) / spent for count, spent in zip(counts, seconds)]


def trials(tree: Tree) -> list[Trial]:
    def trial() -> dict[str, float]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if AS_USER:
                shutil.chown(folder, "nobody")
            nexus_run: list[Word] = [tree.nexus, "run", "-o", "server.pb"]
            with server(folder / "base"), server(folder / "profiled", *nexus_run) as pid:
                base, profiled = transactions_per_second([folder / "base", folder / "profiled"])
                time.sleep(0.2)  # The server reaps the processes of the connections.
                clock_ns = cpu_seconds_of_family(pid) * 1e9
            return {"base": base, "profiled": profiled, "off": tree.percent_off(folder / "server.pb", clock_ns)}

    return [trial]


def lines(results: Results) -> list[Line]:
    loss = results["profiled"].percent_above(results["base"]) * -1
    return [Line("throughput that pgbench loses, select only, with the server under `nexus run`", loss, "%",
                 f"{results['base'].show('transactions/s')} unprofiled", "3%", loss.median <= 3, results["off"])]
