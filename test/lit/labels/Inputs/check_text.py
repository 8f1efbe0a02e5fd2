"""Checks the outputs of text_stays_text.cpp."""
import json
import re
from pathlib import Path
from xml.etree import ElementTree

HOSTILE = r"""</script><img src=x> "q" 'r' `s` | a;b\x0a[1] exit work (1s)\x00\xff\x1b[31m"""
VALUES = {HOSTILE, "x" * 127}

text = {}
for name in ("top.txt", "top.json", "diff.md", "diff.json", "work.html", "work.svg", "work.folded", "pprof.txt",
             "trace.json", "trace.txt", "stderr.txt"):
    text[name] = Path(name).read_bytes().decode()
    assert not re.search(r"[\x00-\x08\x0b-\x1f]", text[name]), name

assert text["top.txt"].count(HOSTILE) == 2 and HOSTILE in text["pprof.txt"]
top = json.loads(text["top.json"])
assert {row["value"] for row in top["by"]} == VALUES == {row["value"] for row in json.loads(text["diff.json"])["by"]}
assert {r'<b>"key"\x0a': "1", "text": HOSTILE} in [call["labels"] for call in top["calls"][0]["slowest"]]

rows = [line for line in text["diff.md"].splitlines() if "<img" in line]
assert rows and all(len(re.findall(r"(?<!\\)\|", row)) == 7 and "`` </script>" in row for row in rows), rows
assert "<img src=x>" not in text["work.html"] and "img src=x" in text["work.html"]
ElementTree.fromstring(text["work.svg"])
assert all(re.fullmatch(r"#.*|.* \d+", line) for line in text["work.folded"].splitlines())

events = [event for event in json.loads(text["trace.json"])["traceEvents"] if event["ph"] == "X"]
assert {event["args"]["text"] for event in events} == VALUES, events
assert HOSTILE.encode() in Path("trace.pftrace").read_bytes()
for name in "trace.txt", "stderr.txt":
    lines = [line for line in text[name].splitlines() if not line.startswith("nexus:")]
    assert len(lines) == 4 and lines[0].endswith('enter work\ttext="' + HOSTILE.replace('"', r"\x22") + '"'), lines
