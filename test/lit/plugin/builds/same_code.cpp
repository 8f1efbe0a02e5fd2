// DEFINE: %{plain} = clang++ -std=c++20 -w -g -c %s
// DEFINE: %{with_plugin} = %{cxx} -g -c %s

// With `disable`, the object file is that of a compiler without the plugin.
// RUN: for level in -O0 -O2; do \
// RUN:   %{plain} $level -DANNOTATED -o plain.o && \
// RUN:   %{with_plugin} $level -DANNOTATED -fplugin-arg-nexus-disable -fplugin-arg-nexus-trace='*' -o disabled.o && \
// RUN:   cmp plain.o disabled.o || exit; \
// RUN: done

// Without attributes, the plugin only keeps frame pointers. A glob that selects nothing adds only its note.
// RUN: for level in -O0 -O2; do \
// RUN:   %{plain} $level -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -o plain.o && \
// RUN:   %{with_plugin} $level -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -o beside.o && \
// RUN:   %{with_plugin} $level -fplugin-arg-nexus-trace=absent -o alone.o && \
// RUN:   cmp plain.o beside.o && for file in plain.o alone.o; do \
// RUN:     llvm-objcopy -R .note.nexus.globs -R .llvm_addrsig $file || exit; done && cmp plain.o alone.o || exit; \
// RUN: done

// That holds with and without a generator in the file. Any other coroutine reports its events, and needs no runtime.
// RUN: %{plain} -O2 -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -DNO_COROUTINE -o plain.o && \
// RUN:   %{with_plugin} -O2 -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -DNO_COROUTINE -o beside.o && \
// RUN:   cmp plain.o beside.o
// RUN: %{with_plugin} -DAWAITS -o awaits.o && llvm-nm awaits.o > symbols
// RUN: grep 'w nexus_coroutine_await' symbols && not grep 'U nexus' symbols

// Two builds of annotated code are the same, as objects and as bitcode.
// RUN: for output in -O2 -flto; do \
// RUN:   %{with_plugin} $output -DANNOTATED -fplugin-arg-nexus-trace='*' -o first.o && \
// RUN:   %{with_plugin} $output -DANNOTATED -fplugin-arg-nexus-trace='*' -o second.o && \
// RUN:   cmp first.o second.o && llvm-nm first.o | grep nexus_profile_enter || exit; \
// RUN: done
#include "../Inputs/task.h"

#ifdef ANNOTATED
#define MARKED [[nexus::profile("a.pb"), nexus::trace]]
#else
#define MARKED
#endif

void use(const char*);

struct Base {
  virtual ~Base() { use("base"); }
};
struct Derived : Base {
  MARKED ~Derived() override;
};
Derived::~Derived() {}  // NOLINT(modernize-use-equals-default)

template <class T>
MARKED T doubled(T value) {
  const Derived local;
  return value + value;
}

MARKED int leaf(int n) { return n * 3; }
#if defined(NO_COROUTINE)
void resume(Task task) { doubled(leaf(1)), task.handle.resume(); }
#elif defined(AWAITS)
Task waits() { co_await std::suspend_always(); }
#else
MARKED Task generate() { co_yield doubled(leaf(1)); }
#endif
