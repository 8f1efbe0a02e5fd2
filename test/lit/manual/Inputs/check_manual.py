"""check_manual.py CHECK ROOT: prints each fault that the check finds in ROOT's manual, and fails if there is one."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "support"))
import manual  # noqa: E402

FLAG = r"(?<![\w-])--?[a-z][a-z-]*"


def pages(root: Path) -> list[Path]:
    return [root / "README.md", *sorted(root.glob("docs/*.md"))]


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(root: Path) -> Iterator[str]:
    for page in pages(root):
        for link in re.findall(r"\]\((?!\w+:)([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name}: the link to {link} leads nowhere"
    for page in pages(root)[1:]:
        if f"(docs/{page.name})" not in prose(root / "README.md"):
            yield f"README.md does not link to {page.name}"


def blocks(root: Path) -> Iterator[str]:
    runs = []
    for test in root.glob("test/lit/*/*.*"):
        for arguments in re.findall(r"RUN:.*?%\{manual\} (.*)", test.read_text(errors="replace")):
            words = shlex.split(re.split(r" (?:\||&&|\d?>|--replace|\\$)", arguments)[0])
            if "--files" not in words:
                runs.append((root / words[0], words[1:]))
    for page in pages(root):
        for block in manual.blocks_of(page):
            if block.is_to_run() and not any(page == run and block.is_under(headings) for run, headings in runs):
                yield f"{block.place}: no test runs this block, and it has no '<!-- not run: REASON -->'"
            if block.language not in manual.SHELL_LANGUAGES and re.match(r"\$ |nexus |\./", block.text):
                yield f"{block.place}: commands belong in an sh or console block"


def table(root: Path, heading: str) -> list[list[str]]:
    """The cells of each row of a section of the reference."""
    section = (root / "docs/reference.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [line.split(" | ") for line in re.findall(r"^\| (`.*)", section, re.MULTILINE)]


def differences(kind: str, real: set[str], listed: set[str]) -> Iterator[str]:
    yield from (f"reference.md lacks the {kind} {name}" for name in sorted(real - listed))
    yield from (f"reference.md has the {kind} {name}, which does not exist" for name in sorted(listed - real))


def options(root: Path) -> Iterator[str]:
    declared = (root / "runtime/options/options.inc").read_text()
    real = {f"{key} ({reach.lower()})" for key, reach in re.findall(r"^NEXUS_OPTION\((\w+), (\w+)", declared, re.M)}
    listed = {f"{row[0].strip('`')} ({row[1]})" for row in table(root, "Options") if row[1] != "source"}
    yield from differences("option", real, listed)


def help_of(*command: str) -> str:
    return subprocess.check_output([*command, "--help"], text=True)


def flags_in(text: str) -> set[str]:
    names = " ".join(re.findall(r"^  (-\S+)", text, re.MULTILINE))
    return set(re.findall(FLAG, names)) - {"-h", "--help", "--help-list", "--version"}


def flags(root: Path) -> Iterator[str]:
    commands = re.findall(r"^  (\w+)", help_of("nexus").split("Commands:")[1].split("\n\n")[0], re.MULTILINE)
    real = {f"{command} {flag}" for command in commands for flag in flags_in(help_of("nexus", command))}
    listed = {f"{command} {flag}" for row in table(root, "Flags of the commands")
              for command in re.findall(r"\w+", row[1]) for flag in re.findall(FLAG, row[0])}
    yield from differences("flag", real, listed)
    listed = {flag for row in table(root, "Flags of `nexus-rewrite`") for flag in re.findall(FLAG, row[0])}
    yield from differences("flag of nexus-rewrite", flags_in(help_of("nexus-rewrite")), listed)


if __name__ == "__main__":
    check = {"links": links, "blocks": blocks, "options": options, "flags": flags}[sys.argv[1]]
    sys.exit("\n".join(check(Path(sys.argv[2]))) or None)
