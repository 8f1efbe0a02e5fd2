#!/usr/bin/env python3
"""Holds the includes under runtime/ to one order of its folders.

Usage: folder_order.py RUNTIME_FOLDER
"""
import re
import sys
from pathlib import Path

# Lowest first. A file may include headers of its own folder and of the folders before it.
ORDER = """
base options wire
probe/system probe/modules probe/core probe/launch probe/sites probe/scopes probe/unwind probe/cpu probe/heap
probe/calls probe/coroutines probe/trace probe/hooks probe/lifecycle
timeline profile report
collector/system collector/process collector/symbols collector/samples collector/unwind collector/accounting
collector/watcher collector/sources collector/recording collector/sinks collector/listen
collector/session
cli
""".split()


def is_probe(folder):
    return folder.startswith("probe/")


def faults_of(path, root):
    folder = path.parent.relative_to(root).as_posix()
    if folder not in ORDER:
        yield f"{path}: its folder is not declared in {Path(__file__).name}"
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*(["<])(.+?)[">]', line)
        if not include:
            continue
        # The compiler looks beside the file first, but only for a name in quotes.
        places = [path.parent, root] if include[1] == '"' else [root]
        header = next((place / include[2] for place in places if (place / include[2]).is_file()), None)
        if header is None:
            continue
        used = header.resolve().parent.relative_to(root).as_posix()
        if used not in ORDER[:ORDER.index(folder) + 1]:
            yield f"{path}:{number}: {folder} must not include {used}, which does not come before it"
        elif is_probe(used) and not is_probe(folder):
            yield f"{path}:{number}: {folder} must not include {used}; only wire/ is shared with the probe"


def main():
    root = Path(sys.argv[1]).resolve()
    sources = sorted(path for path in root.rglob("*") if path.suffix in (".h", ".cpp", ".inc"))
    faults = [fault for path in sources for fault in faults_of(path, root)]
    print("\n".join(faults) or f"{len(sources)} files keep the order")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
