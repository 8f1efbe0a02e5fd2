"""Reads LLVM's text, and prints it with each block adding its size to @plain_count as it begins."""

import itertools
import re
import sys

FREE = re.compile(r"  (%\S+ = )?(phi|alloca|ret|unreachable)\b|.* @llvm\.(lifetime|assume|experimental\.noalias|dbg)")
COPY = re.compile(r".* @llvm\.mem(?:cpy|move|set)\..*, i64 (?:\w+ )*?(%?[\w.]+), i1 ")
FIRST = re.compile(r"  %\S+ = (phi|landingpad)\b| {3}")
names = itertools.count()


def add(amount):
    return f"  %plain.{next(names)} = atomicrmw add ptr @plain_count, i64 {amount} monotonic"


def counted(block, units):
    lines = []
    for line in block:
        lines.append(line)
        units += bool(re.match(r"  [^ \]]", line) and not FREE.match(line))
        if not (copy := COPY.match(line)):
            continue
        if copy[1].isdigit():
            units += int(copy[1]) // 16
        else:
            length = f"%plain.{next(names)}"
            lines += [f"  {length} = lshr i64 {copy[1]}, 4", add(length)]
    start = next(index for index, line in enumerate(lines) if not FIRST.match(line))
    return [*lines[:start], add(units), *lines[start:]]


is_entry = False
for is_code, group in itertools.groupby(sys.stdin.read().splitlines(), lambda line: line.startswith("  ")):
    lines = list(group)
    # The return is counted at the entry.
    print(*(counted(lines, int(is_entry)) if is_code else lines), sep="\n")
    is_entry = any(line.startswith("define ") for line in lines)
print("@plain_count = external global i64")
