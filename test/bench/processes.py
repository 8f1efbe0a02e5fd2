"""What /proc says about a profiled program and its collector."""

import os
import re
import sys
from pathlib import Path


def collector_of(program: int, nexus: Path) -> int:
    """It is not the program's child, but it shares the program's stderr."""
    stderr = os.readlink(f"/proc/{program}/fd/2")
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(process / "exe") == str(nexus.resolve()) and os.readlink(process / "fd/2") == stderr:
                return int(process.name)
        except OSError:
            continue  # It has ended, or is another user's.
    sys.exit("bench: the program has no collector")


def proportional_megabytes(program: int) -> float:
    """Of the program and all that share its stderr, as its children and collectors do. A shared page counts once."""
    stderr = os.readlink(f"/proc/{program}/fd/2")
    kilobytes = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(process / "fd/2") == stderr:
                kilobytes += int(re.findall(r"\nPss:\s*(\d+)", (process / "smaps_rollup").read_text())[0])
        except OSError:
            continue  # It has ended, or is another user's.
    return kilobytes / 1000


def cpu_seconds(process: int) -> float:
    return sum(int(stat.read_text().split()[0]) for stat in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9


def cpu_seconds_of_family(process: int) -> float:
    """Its own, and those of its children, whether they still run or have been reaped."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    reaped = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
    return cpu_seconds(process) + reaped + sum(cpu_seconds(int(child)) for child in children)


def resident_megabytes(process: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1000
