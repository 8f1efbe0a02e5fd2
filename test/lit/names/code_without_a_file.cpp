// Code is named and walked though its mapping has no file, or no longer has one. Only root could open those.
// RUN: echo '{ global: run; local: *; };' > exports && clang -shared -fPIC -fomit-frame-pointer -DNAME=in_library \
// RUN:   %S/../stacks/Inputs/library.c -Wl,--version-script=exports -o library.so
// RUN: %{cxx} -O2 %s %{link}
// RUN: for how in deleted memfd closed_memfd moved_code moved_whole; do \
// RUN:   echo $how && %{unprivileged} ./a.out $how && %{judge} work.pb || exit; done
// EXPECT: share("run < work < main") > 0.9 and ms("[incomplete]") == 0
// A file that is still to be had gives its private functions too.
// RUN: for how in memfd moved_code moved_whole; do %{unprivileged} ./a.out $how && %{judge} work.pb PRIVATE || exit; done
// PRIVATE: share("in_library < run") > 0.9
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#include <cstring>
#include <string>

#include "truth.h"

// The library is a part of the program, so that a user who cannot reach this folder has it too.
extern "C" const char library_start[], library_end[];
asm(".section .rodata; library_start: .incbin \"library.so\"; library_end: .text");

// Does what a program does to get huge pages: an anonymous copy takes the place of the file's pages.
int move_segments(dl_phdr_info* module, size_t /*size*/, void* with_headers) {
  if (module->dlpi_name[0] != '\0' && strstr(module->dlpi_name, "unpacked") == nullptr) return 0;
  const auto page = static_cast<uintptr_t>(getpagesize());
  for (int i = 0; i < module->dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = module->dlpi_phdr[i];
    const bool is_moved = (segment.p_flags & PF_X) != 0 || (with_headers != nullptr && segment.p_offset == 0);
    if (segment.p_type != PT_LOAD || !is_moved) continue;
    const uintptr_t address = module->dlpi_addr + segment.p_vaddr;
    auto* start = reinterpret_cast<void*>(address & ~(page - 1));
    const size_t size = segment.p_memsz + (address & (page - 1));
    void* copy = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(copy, start, size);
    mprotect(copy, size, PROT_READ | ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0));
    REQUIRE(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start);
  }
  return 0;
}

[[nexus::profile]] OWN_FRAME void work(void (*run)(long)) {
  repeat_for(60, [&] { run(1'000'000); });
}

int main(int /*argc*/, char** argv) {
  const std::string how = argv[1];
  const bool is_memfd = how.ends_with("memfd");
  const int file = is_memfd ? memfd_create("library", 0) : open("unpacked.so", O_WRONLY | O_CREAT, 0700);
  REQUIRE(write(file, library_start, library_end - library_start) == library_end - library_start);
  void* library =
      dlopen(is_memfd ? ("/proc/self/fd/" + std::to_string(file)).c_str() : "./unpacked.so", RTLD_NOW);
  REQUIRE(library != nullptr);
  if (how != "memfd") close(file);
  if (how == "deleted") unlink("unpacked.so");
  if (how.starts_with("moved")) dl_iterate_phdr(move_segments, how == "moved_whole" ? argv : nullptr);
  work(reinterpret_cast<void (*)(long)>(dlsym(library, "run")));
}
