"""manual.py PAGE [HEADING...]: runs a page of the manual, or some of its sections, in the current folder.

The `sh` and `console` blocks run in order, in one shell, and must succeed. What they print goes to stdout.
The output that a `console` block shows must have the shape of the real one; see `missing_lines`.
A comment on the line before a block changes what happens to it:

    <!-- not run: REASON -->   the block is left out
    <!-- file: NAME -->        the block, of any language, is written to that file
    <!-- exits 1 -->           its last command must exit with that status
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SHELL_LANGUAGES = {"sh", "bash", "shell", "console"}
HEADING_OR_BLOCK = re.compile(
    r"^(?P<level>#+) (?P<heading>[^\n]*)"
    r"|^(?:<!-- (?P<mark>[^\n]*) -->\n)?```(?P<language>[^\n]*)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL)
MARK = re.compile(r"not run: (?P<reason>.+)|file: (?P<file>\S+)|exits (?P<status>\d+)|")
NUMBER = re.compile(r"[-+±]?\d[\d,.]*( ?([num]?s|[KMGT]i?B|B)\b|%)?( ≈)?|(?<!\S)[-.](?!\S)")


@dataclass
class Step:
    place: str
    command: str
    shown: list[str]
    status: int = 0


@dataclass
class Block:
    place: str
    headings: list[str]
    language: str
    text: str
    is_left_out: bool
    file: str | None
    status: int

    def is_to_run(self) -> bool:
        return self.language in SHELL_LANGUAGES and not self.is_left_out and not self.file

    def is_under(self, headings: list[str]) -> bool:
        return not headings or any(heading in self.headings for heading in headings)

    def steps(self) -> list[Step]:
        if self.file:
            name = shlex.quote(self.file)
            command = f'mkdir -p "$(dirname {name})" && printf %s {shlex.quote(self.text)} > {name}'
            return [Step(self.place, command, [])]
        if not self.is_to_run():
            return []
        if self.language == "console":
            commands = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", self.text, re.MULTILINE)
            if not self.text.startswith("$ "):
                sys.exit(f"{self.place}: a console block starts with '$ '")
        else:
            commands = [(self.text.rstrip(), "")]
        steps = [Step(self.place, command, shown.splitlines()) for command, shown in commands]
        steps[-1].status = self.status
        return steps


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text()
    blocks = []
    headings = []
    for found in HEADING_OR_BLOCK.finditer(text):
        if found["heading"]:
            # The title stands only for the text before the first section.
            headings = [*headings[:max(len(found["level"]) - 2, 0)], found["heading"]]
            continue
        place = f"{page}:{text.count(chr(10), 0, found.start('language')) + 1}"
        mark = MARK.fullmatch(found["mark"] or "")
        if not mark:
            sys.exit(f"{place}: '{found['mark']}' is not 'not run: REASON', 'file: NAME' or 'exits N'")
        blocks.append(Block(place, headings, found["language"], found["text"], bool(mark["reason"]), mark["file"],
                            int(mark["status"] or 0)))
    return blocks


def shape(line: str) -> str:
    """The line without what differs between runs: numbers and their units, folders, and the widths of columns."""
    line = re.sub(r"(?<![\w.])/[^\s:]*/", "", line)
    return " ".join(NUMBER.sub("#", re.sub("-{3,}", "---", line)).split())


def missing_lines(shown: list[str], output: str) -> list[str]:
    """The shown lines whose shape starts no line of the output. `…` stands for any text.

    Of a table, only the header and the first row are needed, since sampling decides which rows follow.
    """
    shapes = [shape(line) for line in output.splitlines()]
    missing = []
    rows = 0
    for line in shown:
        is_row = line.startswith("|") or len(re.split(r"\s{2,}", line.strip())) > 2
        rows = rows + (not line.startswith("|-")) if is_row else 0
        pattern = ".*".join(re.escape(part.strip()) for part in shape(line).split("…"))
        if rows <= 2 and pattern and not any(re.match(pattern, real) for real in shapes):
            missing.append(line)
    return missing


def run(steps: list[Step]) -> list[str]:
    """Returns the output of each step. A step that fails ends the test."""
    with tempfile.TemporaryDirectory() as folder:
        script = "set -e; trap 'kill $(jobs -p) 2> /dev/null || true' EXIT\n"
        for number, step in enumerate(steps):
            check = f"&& exit 1 || test $? = {step.status}" if step.status else "; test $? = 0"
            script += f"{{ {step.command}\n}} > {folder}/{number} 2>&1 {check}\n"
        shell = subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL)
        outputs = [Path(folder, str(number)).read_text(errors="replace") for number in range(len(os.listdir(folder)))]
    if shell.returncode != 0:
        step = steps[len(outputs) - 1]
        sys.exit(f"{step.place}: this did not exit with {step.status}:\n$ {step.command}\n{outputs[-1]}")
    return outputs


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("page", type=ROOT.joinpath)
    parser.add_argument("headings", nargs="*")
    parser.add_argument("--files", action="store_true", help="only write the files")
    parser.add_argument("--replace", nargs=2, action="append", default=[], metavar=("OLD", "NEW"),
                        help="change the commands, as for a port that may be taken")
    return parser.parse_args(arguments)


def main() -> None:
    options = parse(sys.argv[1:])
    blocks = [block for block in blocks_of(options.page) if block.file or not options.files]
    for heading in options.headings:
        if not any(block.is_under([heading]) for block in blocks):
            sys.exit(f"{options.page}: no block is under '{heading}'")
    steps = [step for block in blocks if block.is_under(options.headings) for step in block.steps()]
    for step in steps:
        for old, new in options.replace:
            step.command = step.command.replace(old, new)
    errors = []
    for step, output in zip(steps, run(steps)):
        print(output, end="")
        if missing := missing_lines(step.shown, output):
            errors.append("\n".join([f"{step.place}: $ {step.command}", "does not print:", *missing, "but:", output]))
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()
