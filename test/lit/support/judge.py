"""judge.py TEST PROFILE [PREFIX]: checks the test's `EXPECT:` lines, or those with PREFIX, against the profile.

Each line is a Python expression over the functions below and over the NAME=NUMBER lines of the file `truth`, in
which the program has written what it measured for itself. The profile is decoded by `go tool pprof`.

A name or label that the profile lacks must be one that the test could have had, or `== 0` would hold for a misspelling.
"""

import dataclasses
import fnmatch
import functools
import os
import re
import subprocess
import sys
from pathlib import Path


@dataclasses.dataclass
class Sample:
    count: int
    ms: float
    stack: list  # of names, leaf first
    labels: dict
    lines: list = None  # of "file:line"
    values: dict = None  # by sample type


def decode(path):
    text = subprocess.check_output(["go", "tool", "pprof", "-raw", "-symbolize=none", path], text=True)
    head, rest = text.split("\nLocations\n")
    locations = {}
    for line in rest.split("Mappings\n")[0].splitlines():
        if start := re.match(r" *(\d+): 0x\w+ (?:M=\d+ )?(?:\[F\] )?", line):
            frames = locations[start[1]] = []
            line = line[start.end():]
        frame = re.match(r" *(.*?) (\S*?:\d+)(?::\d+)? s=\d+", line)
        frames.append((frame[1], os.path.basename(frame[2])) if frame else ("?", "?"))
    samples = []
    types = re.findall(r"(\w+)/", head.split("Samples:\n")[1].split("\n")[0])
    for line in head.splitlines():
        if row := re.match(r"((?: +\d+){2,}): (.*)", line):
            values = [int(value) for value in row[1].split()]
            frames = [frame for number in row[2].split() for frame in locations[number]]
            samples.append(Sample(values[0], values[1] / 1e6, [f[0] for f in frames], {}, [f[1] for f in frames],
                                  dict(zip(types, values))))
        elif samples:
            samples[-1].labels.update(re.findall(r"(\w+):\[(.*?)(?: count)?\](?= |$)", line))
    return samples, re.findall(r"^Comment: (.*)", head, re.MULTILINE)


test, profile = sys.argv[1:3]
samples, comments = decode(profile)
shown = []


def shows_result(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        result = function(*arguments, **keywords)
        shown.append(f"{function.__name__}{arguments}{keywords or ''} = {result}")
        return result

    return wrapper


def has(sample, pattern):
    """A pattern is a glob for one name, or several parted by " < " for a callee and its direct callers."""
    globs = [glob.replace("[", "[[]") for glob in pattern.split(" < ")]
    return any(
        all(fnmatch.fnmatchcase(name, glob) for name, glob in zip(sample.stack[start:], globs))
        for start in range(len(sample.stack) - len(globs) + 1)
    )


MARKERS = {"[truncated]", "[incomplete]", "[unsampled]", "[lost]", "[loading]",
           "[waiting for a CPU]", "[held by]", "[woken by]", "[deadlock]", "[suspended]", "[kernel]", "[merged]", "?"}
LABELS = {"scope": {"inside", "carried", "other"}, "state": {"running", "blocked"}, "function": None, "thread": None,
          "tid": None, "call": None, "lock": None, "holder": None, "waker": None, "target": None,
          "loop": {"busy"}}


@functools.cache
def program_text():
    """The code of the test and of the files that it names, without the comments that hold the expectations."""
    own = Path(test).read_text(errors="replace")
    named = [Path(test).parent / name for name in re.findall(r"%S/([\w./-]+)", own)]
    texts = [own if Path(test).suffix != ".test" else ""]
    texts += [file.read_text(errors="replace") for file in named if file.is_file()]
    commands = re.findall(r"\bRUN: .*", own)
    names = {name for sample in samples for name in sample.stack}
    return "\n".join([*(re.sub(r"//.*", "", text) for text in texts), *commands, *names])


def require_known(glob):
    if glob in MARKERS or any(has(sample, glob) for sample in samples):
        return
    if glob.startswith(("nexus::", "_Z")):
        text, edge = Path(os.environ["NEXUS_RUNTIME"]).read_text(errors="replace"), ""
    else:
        text, edge = program_text(), r"\b"
    for before, word, after in re.findall(r"(?<=(.))(\w+)(?=(.))", f" {glob} "):
        if glob.startswith("[") or not re.search(edge * (before != "*") + word + edge * (after != "*"), text):
            sys.exit(f"{test}: neither the program nor the profile has the name {glob}")


def select(*patterns, **labels):
    for pattern in patterns:
        for glob in pattern.split(" < "):
            require_known(glob)
    for key, value in labels.items():
        is_programs = key not in LABELS and re.search(rf'"(label=)?{key}"', program_text())
        if not is_programs and (key not in LABELS or (LABELS[key] and value not in LABELS[key])):
            sys.exit(f"{test}: there is no label {key}={value}")
        if key == "function":
            require_known(value)
    return [
        sample
        for sample in samples
        if all(has(sample, pattern) for pattern in patterns)
        and all(sample.labels.get(key) == str(value) for key, value in labels.items())
    ]


@shows_result
def ms(*patterns, **labels):
    return sum(sample.ms for sample in select(*patterns, **labels))


@shows_result
def count(*patterns, **labels):
    return sum(sample.count for sample in select(*patterns, **labels))


@shows_result
def share(*patterns, **labels):
    return sum(sample.ms for sample in select(*patterns, **labels)) / sum(sample.ms for sample in samples)


@shows_result
def total(sample_type, *patterns, **labels):
    """A pattern that starts with ^ must begin at the leaf."""
    leaves = [pattern[1:] for pattern in patterns if pattern.startswith("^")]
    return sum(
        sample.values[sample_type]
        for sample in select(*(pattern.lstrip("^") for pattern in patterns), **labels)
        if all(has(Sample(0, 0, sample.stack[:leaf.count(" < ") + 1], {}), leaf) for leaf in leaves)
    )


@shows_result
def stat(key, function=None):
    ending = f" function={function}" if function else ""
    found = [re.search(rf"\b{key}=(\d+)", line) for line in comments if line.endswith(ending)]
    return next((int(match[1]) for match in found if match), None)


@shows_result
def near(value, truth, fraction):
    return truth > 0 and abs(value - truth) <= fraction * truth


truth = {}
if os.path.exists("truth"):
    with open("truth") as lines:
        truth = {name: float(value) for name, value in re.findall(r"^(\w+)=([-\d.]+)$", lines.read(), re.MULTILINE)}
with open(test) as source:
    expectations = re.findall(rf"(?://|#) {(sys.argv[3:] or ['EXPECT'])[0]}: (.*)", source.read())
assert expectations, "the test expects nothing"

failed = False
for expectation in expectations:
    shown.clear()
    if not eval(expectation, {**globals(), **truth}):
        failed = True
        print(f"{profile}: does not hold: {expectation}", *shown[:20], sep="\n    ")
if failed:
    print("truth:", truth, *comments, sep="\n    ")
    for sample in sorted(samples, key=lambda sample: -sample.ms)[:12]:
        print(f"{sample.ms:9.1f} ms", " < ".join(sample.stack[:14]), sample.labels)
sys.exit(failed)
