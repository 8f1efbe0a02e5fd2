"""tidy.py CLANG_TIDY FILE...: runs clang-tidy on every core, also on programs that only tests and scripts compile."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path("build")
DATABASE = BUILD / "lint"
# Inputs that must not compile: those for Clang's -verify, and those that say so.
BROKEN = re.compile(r"expected-error|-error ?(@[-+]?\d+ ?)?\{\{|[Dd]eliberately broken")


def write_database() -> dict[Path, Path]:
    """Keeps a file's first command, since some are built twice. Returns the unit that each source is built in."""
    commands: dict[Path, object] = {}
    units: dict[Path, Path] = {}
    for command in json.loads((BUILD / "compile_commands.json").read_text()):
        unit = Path(command["file"]).resolve()
        commands.setdefault(unit, command)
        sources = re.findall(r'#include "(.*)"', unit.read_text()) if unit.parent.name == "Unity" else [unit]
        for source in sources:
            units.setdefault(Path(source).resolve(), unit)
    DATABASE.mkdir(exist_ok=True)
    (DATABASE / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    return units


def stand_alone_flags(file: Path) -> list[str]:
    """A lit test is checked with the macros that its first command defines."""
    first_command = re.search(r"RUN: .*%\{?c.*", file.read_text(errors="replace"))
    defines = re.findall(r" (-D\w+(?:=\w+)?)(?= |$)", first_command.group()) if first_command else []
    folders = [".", "include", "runtime", "test/lit/support", file.parent / "Inputs"]
    system_folders = [*Path("/usr/lib").glob("*/openmpi/include")]
    return [
        "-std=c2x" if file.suffix == ".c" else "-std=c++20",
        "-w",  # These see no plugin, so the attributes are unknown.
        *defines,
        *(f"-I{folder}" for folder in folders),
        *(f"-isystem{folder}" for folder in system_folders),
    ]


def main(tidy: str, files: list[Path]) -> int:
    units = write_database()
    built = set(units.values())
    files = sorted({units.get(file.resolve(), file) for file in files})

    def passes(file: Path) -> bool:
        if file in built:
            # The build has checked its own compiler's warnings.
            arguments = ["-p", str(DATABASE), "--extra-arg=-w"]
        elif BROKEN.search(file.read_text(errors="replace")):
            return True
        else:
            arguments = ["--", *stand_alone_flags(file)]
        result = subprocess.run([tidy, "--quiet", str(file), *arguments], capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, end="", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(passes, files))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], [Path(name) for name in sys.argv[2:]]))
