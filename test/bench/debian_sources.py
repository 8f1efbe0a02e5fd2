"""The C sources of Lua and SQLite, from the Debian mirror that this machine uses. They are fetched once."""

from pathlib import Path

from tree import output_of


def fetch(package: str, folder: Path) -> Path:
    """Unpacks the package's upstream sources. It has apt lists of its own, so it needs no root."""
    unpacked = folder / package
    if unpacked.exists():
        return unpacked
    apt = folder / "apt"
    for part in ["lists/partial", "parts", "cache"]:
        (apt / part).mkdir(parents=True, exist_ok=True)
    mirror = output_of("apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian").splitlines()[0]
    (apt / "sources.list").write_text(f"deb-src {mirror} main\n")
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts", "State::Lists": "lists", "Cache": "cache"}
    apt_get = ["apt-get", *(f"-oDir::{key}={apt / place}" for key, place in places.items())]
    output_of(*apt_get, "update")
    output_of(*apt_get, "source", "--download-only", package, cwd=apt)
    output_of("tar", "-xf", next(apt.glob(f"{package}_*.orig.tar.*z")), "--strip-components=1",
              f"--one-top-level={package}", cwd=folder)
    return unpacked


def lua_sources(folder: Path) -> list[Path]:
    return sorted(path for path in fetch("lua5.4", folder).glob("src/*.c") if path.stem not in ["lua", "luac"])


def sqlite_source(folder: Path) -> Path:
    """The amalgamation. Making it takes tclsh."""
    source = fetch("sqlite3", folder) / "sqlite3.c"
    if not source.exists():
        output_of("make", "-f", "Makefile.linux-gcc", "TOP=.", "BCC=cc", "sqlite3.c", cwd=source.parent)
    return source
