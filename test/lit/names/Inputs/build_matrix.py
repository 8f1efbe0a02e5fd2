"""Builds the program in builds/ in many ways, and judges the profile of each build.

build_matrix.py SEED CELLS takes that many cells, or `all`, and works in the current folder.
"""

import functools
import itertools
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(__file__).parent / "builds"
SUPPORT = Path(__file__).parents[2] / "support"
SOURCES = ["unused.cpp", "reader.cpp", "writer.cpp", "main.cpp"]
COMPILERS = ["clang", "gcc"]
LINKERS = ["bfd", "gold", "lld", "mold"]
# Each feature's flags for the compiler, and for the linker.
FEATURES = {
    "gc-sections": (["-ffunction-sections"], ["-Wl,--gc-sections"]),
    "icf": (["-ffunction-sections"], ["-Wl,--icf=all"]),
    "lto": (["-flto"], []),
    "unity": ([], []),
    "split-dwarf": (["-gsplit-dwarf"], []),
}


def is_possible(compiler, linker, features):
    """bfd cannot fold. lld cannot read GCC's LTO, and GCC cannot split the DWARF of that."""
    if compiler == "gcc" and "lto" in features and (linker == "lld" or "split-dwarf" in features):
        return False
    return linker != "bfd" or "icf" not in features


def all_cells():
    subsets = [chosen for size in range(len(FEATURES) + 1) for chosen in itertools.combinations(FEATURES, size)]
    return [cell for cell in itertools.product(COMPILERS, LINKERS, subsets) if is_possible(*cell)]


def pairs_in(cell):
    compiler, linker, features = cell
    return set(itertools.combinations([compiler, linker, *((name, name in features) for name in FEATURES)], 2))


def choose(cells, seed, count):
    """Each next cell is one that adds the most new pairs of choices."""
    random.Random(seed).shuffle(cells)
    chosen, covered = [], set()
    while cells and len(chosen) < count:
        chosen.append(max(cells, key=lambda cell: len(pairs_in(cell) - covered)))
        cells.remove(chosen[-1])
        covered |= pairs_in(chosen[-1])
    return chosen


def run(command, folder):
    done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


@functools.cache
def nexus_flags(part):
    return shlex.split(run(["nexus", "flags", part], "."))


@functools.cache
def compiled(compiler, flags, is_unity):
    folder = Path("_".join([compiler, *flags, "unity" if is_unity else "apart"])).absolute()
    folder.mkdir()
    sources = [PROGRAM / name for name in SOURCES]
    if is_unity:
        (folder / "unity.cpp").write_text("".join(f'#include "{source}"\n' for source in sources))
        sources = [folder / "unity.cpp"]
    driver = ["nexus-rewrite", "--compile", "g++"] if compiler == "gcc" else ["clang++", *nexus_flags("--compile")]
    run([*driver, "-std=c++20", "-O2", "-g", *flags, f"-I{SUPPORT}", "-c", *sources], folder)
    return [folder / f"{source.stem}.o" for source in sources]


def marked_lines():
    return "".join(
        f"{mark[1]}={number}\n"
        for source in PROGRAM.iterdir()
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (mark := re.search(r"// line (\w+)$", line))
    )


def check(compiler, linker, features):
    flags = tuple(sorted({flag for name in features for flag in FEATURES[name][0]}))
    objects = compiled(compiler, flags, "unity" in features)
    folder = Path("+".join([compiler, linker, *features]))
    folder.mkdir()
    run(["g++" if compiler == "gcc" else "clang++", "-O2", "-g", f"-fuse-ld={linker}", *flags,
         *(flag for name in features for flag in FEATURES[name][1]), *objects, *nexus_flags("--link")], folder)
    (folder / "truth").write_text(run(["./a.out"], folder) + f"unity={int('unity' in features)}\n" + marked_lines())
    run([sys.executable, SUPPORT / "judge.py", PROGRAM / "main.cpp", "work.pb"], folder)


def main():
    seed, count = sys.argv[1:]
    cells = all_cells() if count == "all" else choose(all_cells(), seed, int(count))
    failures = 0
    for compiler, linker, features in cells:
        try:
            check(compiler, linker, features)
            print("right:", compiler, linker, *features, flush=True)
        except RuntimeError as error:
            print("WRONG:", compiler, linker, *features, f"\n{error}", flush=True)
            failures += 1
    print(f"{len(cells) - failures} of {len(cells)} cells are right")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
