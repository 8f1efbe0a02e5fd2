// The functions that allocators have, and what their arguments and results mean.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "probe/modules/module.h"

namespace nexus::probe {

enum class Outcome : uint8_t {
  Frees,
  Block,         // null if it has failed
  BlockOrFrees,  // the same, and the old block is gone either way
  WideText,
  Error,      // 0 if it has stored a block
  NewSize,    // of the old block, which stays in its place
  FreesHeap,  // with all of its blocks
};

// Which arguments matter, counted from 1.
struct Usage {
  static constexpr uint8_t kNone = 0;

  Outcome outcome = Outcome::Frees;
  uint8_t size = kNone;  // without one, the block is a string
  uint8_t count = kNone;
  uint8_t old_block = kNone;
  uint8_t stored_block = kNone;  // a pointer to it; if it is `old_block` too, to the old one before the call
  uint8_t buffer = kNone;        // of the caller's, which makes a block needless
};

struct AllocatorFunction {
  // One letter for each argument: s is the size, n the count, p the old block, o where the block is stored, P both of
  // those, and b a buffer. Any other is passed on.
  constexpr AllocatorFunction(const char* its_name, Outcome outcome, std::string_view arguments)
      : name(its_name), usage{outcome} {
    for (uint8_t place = 1; place <= static_cast<uint8_t>(arguments.size()); ++place) {
      const char letter = arguments[place - 1];
      if (letter == 's') usage.size = place;
      if (letter == 'n') usage.count = place;
      if (letter == 'p' || letter == 'P') usage.old_block = place;
      if (letter == 'o' || letter == 'P') usage.stored_block = place;
      if (letter == 'b') usage.buffer = place;
    }
  }

  const char* name;
  Usage usage;
};

using AllocatorFunctions = std::span<const AllocatorFunction>;

// The C++ operators.
AllocatorFunctions operator_functions();

struct Definition {
  Elf64_Sym* symbol;
  Usage usage;
};
constexpr size_t kMostDefinitions = 256;

// Lists the functions of an allocator that a module defines, malloc and free first, and returns their number. The
// operators are left out unless it is an allocator, and so is a function that libc builds on malloc.
size_t find_allocator_functions(const Module& module, std::span<Definition, kMostDefinitions> found);

bool is_libc(const Module& module);

}  // namespace nexus::probe
