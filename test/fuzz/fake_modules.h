// An address space of two small libraries and some generated code, at the same addresses in every run.
#pragma once

#include <absl/strings/str_format.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "base/system.h"
#include "collector/unwind/address_space.h"
#include "input.h"
#include "require.h"
#include "wire/record.h"

class FakeModules {
 public:
  static constexpr uint64_t kLasting = 0x1000'0000;
  static constexpr uint64_t kSpacing = 0x10'0000;

  FakeModules() {
    for (size_t i = 0; const char* name : {"libgcc_s.so.1", "libz.so.1"}) {
      void* library = dlopen(name, RTLD_LAZY);
      link_map* loaded = nullptr;
      require(library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0, "the libraries load");
      hashes_[i] = nexus::wire::hash_module(reinterpret_cast<const uint64_t*>(loaded->l_addr));
      add_line(i, i + 1, loaded->l_name);
      ++i;
    }
    add_line(2, 0, "");
  }

  [[nodiscard]] nexus::collector::ProcessFiles maps() const {
    nexus::base::Descriptor file(memfd_create("maps", MFD_CLOEXEC));
    require(pwrite(file.get(), text_.data(), text_.size(), 0) > 0, "the map is written");
    return {std::move(file)};
  }

  // Mostly in or near the code of one of the three.
  static uint64_t take_address(Input& input) {
    const uint64_t module = input.below(4);
    return module == 3 ? input.number() : start_of(module) + 0x3000 + input.raw<uint16_t>();
  }
  nexus::wire::Fingerprint take_fingerprint(Input& input) const {
    const uint8_t file = input.below(3);
    return {input.flag() ? take_address(input) : start_of(1), file < 2 ? hashes_[file] : input.number()};
  }

 private:
  static uint64_t start_of(size_t module) { return kLasting + (module * kSpacing); }
  void add_line(size_t module, size_t inode, const char* path) {
    absl::StrAppendFormat(&text_, "%x-%x r-xp 00000000 00:00 %d %s\n", start_of(module), start_of(module + 1),
                          inode, path);
  }

  std::string text_;
  uint64_t hashes_[2] = {};
};
