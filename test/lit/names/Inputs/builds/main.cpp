// Each function has its name, its line and its share.
// EXPECT: abs(share("codec::mix < codec::encode < work < main") - encode_ms / all_ms) < 0.05
// EXPECT: abs(share("read_all < work < main") - read_ms / all_ms) < 0.05
// EXPECT: abs(share("write_all < work < main") - write_ms / all_ms) < 0.05
// EXPECT: abs(share("Box<long>::fill") - 4 * unit_ms / all_ms) < 0.05
// EXPECT: abs(share("$_0::operator() < read_all") - unit_ms / all_ms) < 0.05
// EXPECT: abs(share(f"page::$_{unity:.0f}::operator() < write_all") - 2.5 * unit_ms / all_ms) < 0.05
// EXPECT: abs(share("*reset*") - reset_ms / all_ms) < 0.05
// EXPECT: {s.stack[1] for s in select("spin < *") if s.stack[1] != "burn"} <= ({"clear [same code as reset]", "reset [same code as clear]"} if folded else {"reset"})
// EXPECT: {s.lines[s.stack.index("burn") + 1] for s in select("burn < codec::mix")} == {f"reader.cpp:{mix:.0f}"}
// EXPECT: {s.lines[s.stack.index("codec::mix") + 1] for s in select("codec::mix < codec::encode")} == {f"reader.cpp:{encode:.0f}"}
// EXPECT: {s.lines[s.stack.index("burn") + 1] for s in select("burn < Box<long>::fill")} == {f"program.h:{fill:.0f}"}
// EXPECT: {s.lines[s.stack.index("burn") + 1] for s in select("burn < *$_?::operator()")} == {f"reader.cpp:{parse:.0f}", f"writer.cpp:{render:.0f}"}
// EXPECT: {s.lines[s.stack.index("read_all")] for s in select("$_?::operator() < read_all")} == {f"reader.cpp:{read_all:.0f}"}
// EXPECT: {s.lines[s.stack.index("write_all")] for s in select("page::$_?::operator() < write_all")} == {f"writer.cpp:{write_all:.0f}"}
// EXPECT: {s.lines[s.stack.index("codec::encode") + 1] for s in select("codec::encode < work")} == {f"main.cpp:{work:.0f}"} and stat("calls", "work") == 1
// EXPECT: {s.lines[1] for s in samples if s.stack[0] == "spin" and s.stack[1].startswith("clear")} <= {f"writer.cpp:{clear:.0f}"}
// EXPECT: {s.lines[1] for s in samples if s.stack[0] == "spin" and s.stack[1].startswith("reset")} <= {f"writer.cpp:{reset:.0f}"}
// The innermost lines, which come from another table, are right too.
// EXPECT: {s.lines[0].split(":")[0] for s in samples if s.stack[0] == "spin"} == {"truth.h"}
// EXPECT: not any("never_called" in name for s in samples for name in s.stack) and share("[incomplete]") == 0
#include "program.h"

[[nexus::profile]] OWN_FRAME void work() {
  const double start = thread_ms();
  double last = start;
  const auto lap = [&](const char* name) {
    const double now = thread_ms();
    printf("%s=%f\n", name, now - last);
    last = now;
  };
  codec::encode();  // line work
  lap("encode_ms");
  read_all();
  lap("read_ms");
  write_all();
  lap("write_ms");
  while (thread_ms() - last < 2 * kUnitMs) reset();
  lap("reset_ms");
  printf("all_ms=%f\n", last - start);
}

int main() {
  tell("unit_ms", kUnitMs);
  void (*volatile const twins[])() = {clear, reset};
  tell("folded", twins[0] == twins[1] ? 1 : 0);
  work();
}
