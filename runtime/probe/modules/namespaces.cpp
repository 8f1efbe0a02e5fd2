#include "probe/modules/namespaces.h"

#include <sys/auxv.h>

#include <cstring>

#include "probe/system/system.h"

// Weak, since a static program has no loader.
extern "C" [[gnu::weak]] r_debug loaders_first_list __asm__("_r_debug");

namespace nexus::probe {
namespace {

constinit const char kInOwnModule = 0;

bool is_own(const Module& module) { return module.contains(reinterpret_cast<uint64_t>(&kInOwnModule)); }

bool is_needed_earlier(const Module& module) {
  bool is_needed = false;
  for_each_module(
      [&](const Module& earlier) { return earlier == module || (is_needed = earlier.needs(module)); });
  return is_needed;
}

}  // namespace

const LoaderList* first_loader_list() {
  // A program that names the symbol has a copy, which lacks all that the loader has written since.
  const link_map* const main = &loaders_first_list != nullptr ? loaders_first_list.r_map : nullptr;
  if (main == nullptr || main->l_ld == nullptr) return nullptr;
  for (const Elf64_Dyn* entry = main->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr != 0)
      return reinterpret_cast<const LoaderList*>(entry->d_un.d_ptr);
  }
  return static_cast<const LoaderList*>(&loaders_first_list);
}

std::optional<Module> module_of(const link_map& map) {
  dl_phdr_info info{};
  info.dlpi_addr = map.l_addr;
  info.dlpi_name = map.l_name;
  if (&map == loaders_first_list.r_map) {
    info.dlpi_phdr = reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR));
    info.dlpi_phnum = static_cast<Elf64_Half>(getauxval(AT_PHNUM));
  } else {
    const auto* const header = reinterpret_cast<const Elf64_Ehdr*>(map.l_addr);
    if (!sys::is_readable(map.l_addr) || std::memcmp(header, ELFMAG, SELFMAG) != 0 ||
        !sys::is_readable(map.l_addr + header->e_phoff)) {
      return std::nullopt;
    }
    info.dlpi_phdr = reinterpret_cast<const Elf64_Phdr*>(map.l_addr + header->e_phoff);
    info.dlpi_phnum = header->e_phnum;
  }
  for (const Elf64_Phdr& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
    if (segment.p_type == PT_DYNAMIC && map.l_addr + segment.p_vaddr == reinterpret_cast<uint64_t>(map.l_ld))
      return Module(info);
  }
  return std::nullopt;
}

Namespace::Namespace(const LoaderList& list) {
  // dl_iterate_phdr lists the namespace of its caller.
  bool is_callers = false;
  for_each_module([&](const Module& first) {
    is_callers = list.r_map != nullptr && first.contains(reinterpret_cast<uint64_t>(list.r_map->l_ld));
    return true;
  });
  static constexpr link_map kEmpty{};
  if (!is_callers) first_ = list.r_map != nullptr ? list.r_map : &kEmpty;
}

Namespace Namespace::of_program() {
  const LoaderList* const list = first_loader_list();
  return list != nullptr ? Namespace(*list) : Namespace();
}

Module Namespace::first_to_define(std::string_view symbol) const {
  Module found;
  for_each([&](const Module& module) {
    if (module.find(symbol) == nullptr) return false;
    found = module;
    return true;
  });
  return found;
}

Module own_module() {
  Module found;
  for_each_module([&](const Module& module) {
    found = module;
    return is_own(module);
  });
  return found;
}

// Preloaded libraries come before the loader in its list. After it, the first module that no earlier one needs is the first
// that the program has opened itself.
size_t count_initial_modules() {
  static constinit size_t known = 0;
  if (known != 0 || !Namespace::of_program().is_own()) return known;
  bool is_past_loader = false;
  size_t count = 0;
  for_each_module([&](const Module& module) {
    if (is_past_loader && !is_needed_earlier(module)) return true;
    is_past_loader |= module.is_loader();
    ++count;
    return false;
  });
  return known = count;
}

bool is_initial(const Module& module) {
  bool is_found = false;
  for_each_initial_module([&](const Module& each) { is_found |= each == module; });
  return is_found;
}

}  // namespace nexus::probe
