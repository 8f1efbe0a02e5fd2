// RUN: %{cxx} -O2 %s %{link} && export NEXUS_OPTIONS=debug=guards
// RUN: ./a.out 2>&1 | not grep damaged
// RUN: ./a.out scratch 2>&1 | FileCheck %s -DWHAT="the unwinder's buffer"
// RUN: ./a.out ring 2>&1 | FileCheck %s -DWHAT="a sample ring"
// CHECK: the guard zone after [[WHAT]] is damaged: ee 67 75 61
#include "collector.h"
#include "wire/blocks.h"

using nexus::wire::Block;
using nexus::wire::BlockKind;

void overrun(BlockKind kind) {
  const SharedMemory memory = shared_memory();
  for (char* at = memory.start; at < memory.end; at += alignof(Block)) {
    auto* block = reinterpret_cast<Block*>(at);
    if (block->kind == kind && block->front.intact()) block->payload<unsigned char>()[block->size] = 0xee;
  }
}

[[nexus::profile]] void work(const char* victim) {
  burn(30);
  if (victim != nullptr) overrun(victim[0] == 's' ? BlockKind::Scratch : BlockKind::SampleRing);
  burn(30);
}

int main(int /*argc*/, char** argv) { work(argv[1]); }
