"""Tests that compile with the real plugin, run, decode and FileCheck. Each starts in an empty folder of its own."""

import ctypes
import os
import platform
import shutil
import struct
import subprocess
import sys
import time

import lit.formats

sys.dont_write_bytecode = True
sys.path.insert(0, f"{config.nexus_source}/test")
import tools  # noqa: E402

config.name = "nexus"
config.suffixes = [".c", ".cpp", ".test"]
config.available_features.add(platform.machine())
if subprocess.run(["unshare", "-rmpf", "--mount-proc", "true"], capture_output=True).returncode == 0:
    config.available_features.add("namespaces")
if shutil.which("chrt") and subprocess.run(["chrt", "-f", "2", "true"], capture_output=True).returncode == 0:
    config.available_features.add("real-time")
if os.geteuid() == 0:
    config.available_features.add("root")


def opens_perf_event(excludes_kernel):
    task_clock = struct.pack("=IIQQQQQ", 1, 64, 1, 0, 0, 0, 0b1000000 | excludes_kernel << 5).ljust(64, b"\0")
    number = {"x86_64": 298, "aarch64": 241}[platform.machine()]
    event = ctypes.CDLL(None).syscall(number, task_clock, 0, -1, -1, 0)
    if event >= 0:
        os.close(event)
    return event >= 0


def perf_events_are_allowed():
    """To any user, since some tests drop root."""
    if not opens_perf_event(excludes_kernel=True):
        return False
    with open("/proc/sys/kernel/perf_event_paranoid") as level:
        return int(level.read()) <= 2


if perf_events_are_allowed():
    config.available_features.add("perf")
    if opens_perf_event(excludes_kernel=False):
        config.available_features.add("perf-in-kernel")
CLOCK_MONOTONIC_COARSE = 6
if time.clock_getres(CLOCK_MONOTONIC_COARSE) > 0.002:
    config.available_features.add("slow-tick")
config.excludes = ["Inputs", "support"]
config.test_source_root = os.path.dirname(__file__)
config.test_format = lit.formats.ShTest(
    execute_external=True, preamble_commands=["rm -rf %t.dir && mkdir -p %t.dir && cd %t.dir"]
)

build = config.nexus_build
# Another prefix, such as the sanitized one, may supply `nexus` and the runtime.
prefix = lit_config.params.get("prefix", build)
support = f"{config.test_source_root}/support"
lit_config.bashPath = f"{support}/bash_with_deadline.sh"
if lit_config.params.get("cells") == "all":
    config.environment["NEXUS_TEST_SECONDS"] = "3600"
# --param clang=22 compiles with another Clang that has a plugin.
clang_major = lit_config.params.get("clang", config.clang_major)
folders = [prefix, build, config.llvm_roots[clang_major], config.llvm_root]
# conda-forge keeps FileCheck in libexec.
config.environment["PATH"] = os.pathsep.join(
    [*(f"{folder}/bin" for folder in folders), f"{config.llvm_root}/libexec/llvm", os.environ["PATH"]])
config.environment["NEXUS_RUNTIME"] = f"{build}/lib/libnexus_rt.so"
config.environment["HOME"] = f"{config.test_exec_root}/home"
os.makedirs(config.environment["HOME"], exist_ok=True)

# Where the tools are required, a test that lacks one runs, and fails.
config.available_features.update(t for t in tools.TOOLS if tools.are_required() or tools.is_there(t, config.llvm_root))
if tools.are_required():
    config.available_features.add("other-clang")
if clang_major != config.clang_major and not tools.is_there("compiler-rt", config.llvm_roots[clang_major]):
    config.available_features.discard("compiler-rt")

# These scripts run a thousand times and need only the standard library. Without site packages, Python starts sooner.
bare_python = f"{sys.executable} -S"
plugin = f"{build}/lib/libNexusPlugin-{clang_major}.so"
includes = f"-I{build}/include -I{support} -iquote {config.nexus_source}/runtime"
link = f"-L{prefix}/lib -lnexus_rt -Wl,-rpath,{prefix}/lib -pthread"
config.substitutions += [
    ("%{cxx}", f"clang++ -std=c++20 -fplugin={plugin} {includes}"),
    ("%{cc}", f"clang -std=c2x -fplugin={plugin} {includes}"),
    ("%{link}", link),
    ("%{includes}", includes),
    ("%{plugin}", plugin),
    ("%{check_trace}", f"{build}/test/trace_check/check-trace"),
    ("%{calls}", f"{bare_python} {support}/calls.py"),
    ("%{check_calls}", f"bash {support}/check_calls.sh {build}/test/trace_check/check-trace {sys.executable}"),
    ("%{judge}", f"{bare_python} {support}/judge.py %s"),
    ("%{manual}", f"{bare_python} {support}/manual.py"),
    ("%{unprivileged}", f"bash {support}/unprivileged.sh {prefix}"),
    ("%{await}", f"{bare_python} {support}/await_collectors.py"),
    ("%{clang_major}", clang_major),
    # --param cells=all builds the whole matrix of names/build_matrix.test, and --param seed=N another part of it.
    ("%{matrix_cells}", f"{lit_config.params.get('seed', 1)} {lit_config.params.get('cells', 8)}"),
    ("%{build}", build),
    ("%{source}", config.nexus_source),
    ("%{support}", support),
    ("%{python}", sys.executable),
]

for major, root in config.llvm_roots.items():
    if major != clang_major:
        config.available_features.add("other-clang")
        config.substitutions += [("%{other_clang}", f"{root}/bin/clang++"), ("%{other_major}", major)]
