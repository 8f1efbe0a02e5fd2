"""compile_commands.py COMMAND...: writes build/compile_commands.json, with that command for each source here."""

import json
import sys
from pathlib import Path

entries = [{"directory": str(Path.cwd()), "file": source.name, "arguments": [*sys.argv[1:], "-c", source.name]}
           for source in Path().glob("*.cpp")]
Path("build/compile_commands.json").write_text(json.dumps(entries))
