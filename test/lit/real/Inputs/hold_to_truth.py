"""hold_to_truth.py --status N --shows NAME [--load SCRIPT] -- COMMAND...

Holds `nexus run` to what a program does alone.

The program runs without Nexus, with it, and with it as a user who is not root. Its output and status must not change,
the profile's total must be its CPU time, and hardly any of that may be on a flawed stack. A server gets a free port in
place of {port}, and SCRIPT is run with that port to give it work and to stop it; the output is then the script's.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

NOBODY = 65534


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def run(prefix, stage, user):
    """Returns the output, the status, and the program's CPU time in seconds."""
    port = free_port()
    command = [*prefix, *(word.replace("{port}", port) for word in arguments.command)]
    if prefix:
        command.insert(len(prefix) + 1, "--")
    identity = {} if user is None else {"user": user, "group": user, "extra_groups": []}
    environment = {**os.environ, "TMPDIR": str(stage), "LD_PRELOAD": str(stage / "tell.so")}
    with tempfile.TemporaryFile() as output:
        stdout = subprocess.DEVNULL if arguments.load else output
        process = subprocess.Popen(command, cwd=stage, env=environment, stdout=stdout, **identity)
        if arguments.load and subprocess.run(["bash", arguments.load, port], stdout=output).returncode != 0:
            process.terminate()
            sys.exit("the load failed")
        status = process.wait()
        output.seek(0)
        told = stage / f"cpu-{Path(arguments.command[0]).name}"
        cpu_seconds = float(told.read_text())
        told.unlink()
        return output.read(), status, cpu_seconds


def check(stage, user, plain_output):
    profile = stage / f"{user}.pb"
    output, status, cpu_seconds = run([stage / "bin/nexus", "run", "-o", profile], stage, user)
    report = json.loads(subprocess.check_output(["nexus", "top", "--json", profile]))
    shares = {row["name"]: row["total"] / report["total"] for row in report["functions"]}
    ratio = report["total"] / 1e9 / cpu_seconds
    flawed = shares.get("[incomplete]", 0) + shares.get("[lost]", 0)
    shown = shares.get(arguments.shows, 0)
    print(f"user {user}: {ratio:.1%} of {cpu_seconds:.2f} s of CPU time; {flawed:.2%} flawed;",
          f"{shown:.1%} in {arguments.shows}")
    shutil.copy(profile, ".")
    assert (output, status) == (plain_output, arguments.status)
    assert abs(ratio - 1) <= 0.03
    assert flawed <= 0.005
    assert shown >= 0.8


parser = argparse.ArgumentParser()
parser.add_argument("--status", type=int, default=0)
parser.add_argument("--shows", required=True, help="a function that nearly all stacks pass through")
parser.add_argument("--load")
parser.add_argument("command", nargs="+")
arguments = parser.parse_args()

# Another user may not be able to reach the build folder.
with tempfile.TemporaryDirectory(prefix="nexus-test-", dir="/tmp") as folder:
    stage = Path(folder)
    built = Path(shutil.which("nexus")).parent.parent
    shutil.copytree(Path(__file__).parent, stage, dirs_exist_ok=True)
    for part in "bin/nexus", "lib/libnexus_rt.so":
        (stage / part).parent.mkdir()
        shutil.copy(built / part, stage / part)
    subprocess.run(["clang", "-shared", "-fPIC", "tell_cpu_time.c", "-o", "tell.so"], cwd=stage, check=True)
    stage.chmod(0o777)
    plain_output, plain_status, _ = run([], stage, None)
    assert plain_output and plain_status == arguments.status
    for user in [None, NOBODY] if os.geteuid() == 0 else [None]:
        check(stage, user, plain_output)
