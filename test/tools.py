"""The tools that some tests need, and that a system may lack.

tools.py LLVM_ROOT TOOL... -- COMMAND... runs the command, or exits with 77, which ctest reports as skipped.
With NEXUS_REQUIRE_TOOLS set, as in CI, every tool counts as there, so a test that lacks one fails.
"""

import glob
import os
import shutil
import subprocess
import sys
from pathlib import Path

SKIPPED = 77
NPM_PACKAGES = Path(__file__).parent / "node_modules" / ".package-lock.json"

# Each tool is these programs, libraries ("lib...") and absolute paths. {root} is Clang's prefix.
TOOLS = {
    "asio": ["/usr/include/asio.hpp"],
    "boost-context": ["libboost_context.so"],
    "browser": ["chromium", "node", str(NPM_PACKAGES)],
    "ccache": ["ccache"],
    "clang-tidy": ["clang-tidy"],
    "clangd": ["clangd"],
    "compiler-rt": ["{root}/lib/clang/*/lib/*/libclang_rt.asan*"],
    "debuginfod": ["libdebuginfod.so.1"],
    "dpkg": ["dpkg-shlibdeps", "file"],
    "dwz": ["dwz"],
    "firefox": ["firefox-esr"],
    "gold": ["ld.gold"],
    "google-benchmark": ["libbenchmark.so"],
    "gperftools": ["libtcmalloc.so", "libprofiler.so"],
    "gvisor": ["runsc"],
    "jemalloc": ["libjemalloc.so.2"],
    "libc++": ["libc++.so"],
    "lld": ["ld.lld"],
    "lto-plugin": ["{root}/lib/LLVMgold.so"],
    "lua": ["lua5.4"],
    "mimalloc": ["libmimalloc.so"],
    "mold": ["mold"],
    "mpi": ["mpirun", "mpicxx"],
    "openmp": ["{root}/lib/libomp.so"],
    "qemu-aarch64": ["qemu-aarch64", "/usr/lib/gcc-cross/aarch64-linux-gnu/*/libstdc++.a"],
    "redis": ["redis-server", "redis-benchmark"],
    "strace": ["strace"],
    "valgrind": ["valgrind"],
}


def are_required() -> bool:
    return bool(os.environ.get("NEXUS_REQUIRE_TOOLS"))


def exists(part: str, root: str) -> bool:
    if part.startswith("lib"):
        found = subprocess.check_output([f"{root}/bin/clang", f"-print-file-name={part}"], text=True)
        return os.path.isabs(found) or os.path.exists(f"{root}/lib/{part}")
    if "/" in part:
        return bool(glob.glob(part.format(root=root)))
    return shutil.which(part, path=f"{root}/bin{os.pathsep}{os.environ['PATH']}") is not None


def firefox_is_recent() -> bool:
    """Playwright needs commands that Firefox 140 lacks. Debian 12 has a later one only among its security updates."""
    version = subprocess.check_output(["firefox-esr", "--version"], text=True).split()[-1]
    return int(version.split(".")[0]) > 140


def is_there(tool: str, root: str) -> bool:
    """Whether it is installed for the Clang in `root`."""
    return all(exists(part, root) for part in TOOLS[tool]) and (tool != "firefox" or firefox_is_recent())


def main() -> None:
    dashes = sys.argv.index("--")
    root, *needed = sys.argv[1:dashes]
    missing = [tool for tool in needed if not is_there(tool, root)]
    if missing:
        print("missing:", *missing)
        sys.exit(1 if are_required() else SKIPPED)
    os.execvp(sys.argv[dashes + 1], sys.argv[dashes + 1:])


if __name__ == "__main__":
    main()
