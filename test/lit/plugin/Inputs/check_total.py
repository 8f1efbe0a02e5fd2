"""check_total.py LIMITS: the one function of the report on stdin took between the two numbers in LIMITS, within 2%."""

import json
import sys
from pathlib import Path

least, most = map(int, Path(sys.argv[1]).read_text().split())
(function,) = json.load(sys.stdin)["calls"]
if not 0.98 * least <= function["total_ns"] <= 1.02 * most:
    sys.exit(f"{function['total_ns']} ns is not between {least} and {most}")
