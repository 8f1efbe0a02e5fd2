"""Work for Python: its interpreter, its own C modules, and the libraries that those load."""

import hashlib
import json
import lzma
import re
import sys
import zlib

digest = hashlib.sha256()
for round_number in range(48):
    rows = [{"id": i, "name": f"row {i * round_number}", "tags": [i % 7, i % 11]} for i in range(6000)]
    text = json.dumps(sorted(rows, key=lambda row: row["name"]))
    words = re.findall(r"row \d*[13579]\b", text)
    digest.update(zlib.compress(text.encode()) + lzma.compress(" ".join(words).encode(), preset=1))
    digest.update(str(len(json.loads(text))).encode())
print(digest.hexdigest())
sys.exit(3)
