"""Reads each report of odd.pb as its own kind of reader would, and finds every name as text."""

import json
import re
from xml.etree import ElementTree

from make_odd_names import NAMES


def lines_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        text = file.read()
    assert not re.search(r"[\0-\t\v-\x1f\x7f]", text), f"{path} has a control character"
    return text.splitlines()


def cut(name, length):
    return name if len(name) <= length else name[: length - 1] + "…"


def same(found, expected):
    assert set(found) == set(expected), set(found) ^ set(expected)


names = [name.decode(errors="backslashreplace").replace("\x1b", r"\x1b").replace("\n", r"\x0a") for name in NAMES]
short = [cut(name, 160) for name in names]

same(lines_of("odd.folded"), ["main;" + name.replace(";", r"\x3b") + " 10" for name in names])
for path in "odd.json", "folded.json":
    same((function["name"] for function in json.loads("".join(lines_of(path)))["functions"]), names + ["main"])
same((line.split("7.1%  ")[-1] for line in lines_of("odd.txt") if "7.1%" in line), short)

rows = [re.split(r"(?<!\\)\|", line) for line in lines_of("odd.md")[3:18]]
assert all(len(row) == 9 for row in rows)
spans = (re.fullmatch(r"(`+) ?(.*?) ?\1", row[1].strip())[2].replace(r"\|", "|") for row in rows)
same(spans, short + ["main"])

svg = ElementTree.fromstring("\n".join(lines_of("odd.svg")).encode())
same((node.tag.split("}")[1] for node in svg.iter()), ["svg", "g", "rect", "text", "title"])
titles = (node.text for node in svg.findall(".//{*}title") if "7.1%" in node.text)
same(titles, [cut(name, 1000) + " (10.00ms, 7.1%)" for name in names])
labels = [node.text for node in svg.findall(".//{*}text")]
assert any(re.fullmatch("&{5,}…", label) for label in labels), "a label is cut before it is escaped"
