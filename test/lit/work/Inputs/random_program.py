"""random_program.py SEED...: prints a C++ program of random loops, switches, jumps, exceptions and tail calls."""

import random
import sys

FUNCTIONS = 7
HEAD = """
#include <setjmp.h>
#include <string.h>
static volatile unsigned state = 1;
static volatile int fuel;
static jmp_buf* volatile landing;
char from[4096], to[4096];
[[gnu::always_inline]] static inline unsigned draw(unsigned below) {
  state = state * 1664525 + 1013904223;
  return (state >> 12) % below;
}
struct Guard {
  ~Guard() { draw(2); }
};
[[gnu::noinline]] static void guarded(unsigned (*body)(unsigned), unsigned x) {
  jmp_buf here;
  jmp_buf* const outer = landing;
  landing = &here;
  try {
    if (setjmp(here) == 0) body(x); else draw(3);
  } catch (int) {
    draw(5);
  }
  landing = outer;
}
"""


class Function:
    def __init__(self, chance, names):
        self.chance, self.names, self.labels = chance, names, 0

    def block(self, depth):
        return "{ " + " ".join(self.statement(depth) for _ in range(self.chance.randint(1, 3))) + " }"

    def statement(self, depth):
        callee, odds = self.chance.choice(self.names), self.chance.randint(2, 9)
        simple = [
            f"x = x * {odds} + draw(7);",
            f"x += {callee}(x);",
            f"if (draw({odds}) == 0) return {callee}(x + 1);",
            f"if (draw({odds}) == 0) return x;",
            f"if (draw({8 * odds}) == 0) throw 1;",
            f"if (draw({8 * odds}) == 0) longjmp(*landing, 1);",
            f"guarded({callee}, x);",
            "memcpy(to, from, draw(4096));",
            "memset(from, x, 700);",
            "for (unsigned i = draw(300); i != 0; --i) to[i] += from[i] * 3;",
        ]
        if depth == 0 or self.chance.random() < 0.35:
            return self.chance.choice(simple)
        first, second = self.block(depth - 1), self.block(depth - 1)
        self.labels += 1
        a, b, end = (f"{name}{self.labels}" for name in "abc")
        return self.chance.choice([
            f"if (draw({odds}) == 0) {first} else {second}",
            f"for (unsigned i = draw({odds}); i != 0; --i) {{ {first} if (draw(5) == 0) break; }}",
            f"switch (draw(6)) {{ case 0: case 3: {first} case 1: {second} break; case 4: ++x; }}",
            f"try {first} catch (int) {second}",
            f"{{ Guard guard; {first} }}",
            # This loop has two entries.
            f"if (draw(2) == 0) goto {b}; {a}: {first} {b}: {second} if (draw(3) == 0) goto {a};",
            f"{{ static void* const next[] = {{&&{a}, &&{b}, &&{end}}}; {a}: x += draw(3); goto *next[draw(3)];"
            f" {b}: x ^= 5; goto *next[draw(3)]; {end}:; }}" if depth == 3 else first,
        ])


def main():
    print(HEAD)
    roots = []
    for seed in sys.argv[1:]:
        chance = random.Random(int(seed))
        names = [f"f{seed}_{number}" for number in range(FUNCTIONS)]
        roots += names
        print(*(f"unsigned {name}(unsigned);" for name in names))
        for name in names:
            function = Function(chance, names)
            body = " ".join(function.statement(3) for _ in range(3))
            print(f"unsigned {name}(unsigned x) {{ if ((fuel = fuel - 1) < 0) return x; {body} return x; }}")
    print("int main() { for (unsigned round = 0; round < 60; ++round) {")
    print(*(f"fuel = 40; guarded({name}, round);" for name in roots), "} }")


main()
