"""Costs that grow with the number of functions or of processes."""

from figures import Line, Results, Trial
from processes import proportional_megabytes
from tree import PROGRAMS, Tree, Word, options

ROUNDS = 5
FEW, MANY = 1_000, 10_000
REQUESTS = 50


def generate(tree: Tree, count: int) -> str:
    functions = "".join(f'[[gnu::noinline, POINT]] void f{i}() {{ work(); asm volatile(""); }}\n' for i in range(count))
    table = ", ".join(f"app::f{i}" for i in range(count))
    (tree.work / f"functions{count}.cpp").write_text(
        f"void work();\nnamespace app {{\n{functions}}}\nvoid (*table[])() = {{{table}}};\n"
        "void call_each_function() { for (auto* function : table) function(); }\n")
    return f"functions{count}.cpp"


def code_bytes(tree: Tree, program: str) -> float:
    sections = [line.split() for line in tree.run("size", "-A", program).splitlines()]
    return sum(int(words[1]) for words in sections if words[:1] == [".text"])


def trials(tree: Tree) -> list[Trial]:
    def words(count: int, *globs: str, point: str = "") -> list[Word]:
        return [PROGRAMS / "growth.cpp", generate(tree, count), "-fno-align-functions", f"-DPOINT={point}", *tree.flags,
                *(f"-fplugin-arg-nexus-{glob}" for glob in globs)]

    def added(*command: str) -> dict[str, float]:
        name = " ".join(command[:2])
        return {name: tree.seconds(*command, env=options("dir=out")),
                f"{name} off": tree.seconds(*command, env=options("profile=off"))}

    def megabytes(children: int, text: str) -> float:
        with tree.started("./plain", "children", str(children), env=options(text)) as program:
            return proportional_megabytes(program.pid)

    def per_child(text: str) -> float:
        return (megabytes(REQUESTS + 1, text) - megabytes(1, text)) / REQUESTS

    tree.compile_all({"many": words(MANY, "profile=app::*"), "few": words(FEW, "profile=app::*"),
                      "traced": words(FEW, point="nexus::trace"), "dormant": words(FEW, point='nexus::trace("none")'),
                      "plain": words(FEW)})
    return [
        lambda: added("./many", "calls") | added("./few", "calls") | added("./plain", "forks", str(REQUESTS)),
        lambda: {"child": per_child("dir=out") - per_child("profile=off")},
        lambda: {"memory": float(tree.run("./many", "memory", env=options(""))) / MANY},
        lambda: {name: (code_bytes(tree, name) - code_bytes(tree, "plain")) / FEW
                 for name in ["few", "traced", "dormant"]},
    ]


def lines(results: Results) -> list[Line]:
    many, few = (results[f"./{name} calls"] - results[f"./{name} calls off"] for name in ["many", "few"])
    forks, forks_off = (results[name] * (1e3 / REQUESTS) for name in ["./plain forks", "./plain forks off"])
    memory = results["memory"]
    return [
        Line(f"{MANY:,} profiled functions, each called 30 times, above `profile=off`", many, "s",
             f"{few.show('s')} for {FEW:,}", "1 s", many.median <= 1),
        Line("memory per thread and profiled function", memory, "KB", "", "2 KB", memory.median <= 2),
        Line("a fork per request", forks, "ms", f"{forks_off.show('ms')} with `profile=off`", "2×",
             (forks / forks_off).median <= 2),
        Line("memory that a child adds, the collector's included", results["child"], "MB", "", "2 MB",
             results["child"].median <= 2),
        Line("code that a profile point adds", results["few"], "bytes",
             f"a trace point {results['traced'].show('bytes')}, a dormant one {results['dormant'].show('bytes')}"),
    ]
