"""recipe.py PAGE HEADING N: prints the Nth block of code under that heading."""

import re
import sys
from pathlib import Path

page, heading, number = sys.argv[1:]
section = Path(page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
print(re.findall(r"^```\w+\n(.*?)^```", section, re.MULTILINE | re.DOTALL)[int(number) - 1], end="")
