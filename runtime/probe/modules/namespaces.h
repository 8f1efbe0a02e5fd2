// The loader's lists of modules: the program's own, and one for each namespace that dlmopen has made.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "probe/modules/module.h"

namespace nexus::probe {

// What the loader tells debuggers of a namespace. Before glibc 2.35 it tells only of the program's own.
struct LoaderList : r_debug {
  const LoaderList* next_list;

  [[nodiscard]] const LoaderList* next() const {
    return r_version >= 2 ? __atomic_load_n(&next_list, __ATOMIC_ACQUIRE) : nullptr;
  }
};
// The list of the program's own namespace. Null in a static program.
const LoaderList* first_loader_list();

// Nothing if the module's headers are not at its bias, where every linker puts those of a library.
std::optional<Module> module_of(const link_map& map);

// The modules of one namespace. Use it under the loader's lock.
class Namespace {
 public:
  // The namespace that this copy of the runtime is in.
  Namespace() = default;
  explicit Namespace(const LoaderList& list);
  static Namespace of_program();

  bool operator==(const Namespace&) const = default;
  [[nodiscard]] bool is_own() const { return first_ == nullptr; }

  // Visits the modules in the order in which the loader searches them, until `visit` returns true.
  template <class Visit>
  void for_each(Visit visit) const {
    if (is_own()) return for_each_module(visit);
    for (const link_map* map = first_; map != nullptr; map = map->l_next) {
      if (const std::optional<Module> module = module_of(*map); module && visit(*module)) return;
    }
  }

  // Returns an empty module if none defines the symbol.
  [[nodiscard]] Module first_to_define(std::string_view symbol) const;

 private:
  const link_map* first_ = nullptr;
};

// Calls action(loads), with the number of modules that have been loaded so far. No list changes meanwhile.
template <class Action>
void with_loaders_lock(Action action) {
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        (*static_cast<Action*>(data))(uint64_t{info->dlpi_adds});
        return 1;
      },
      &action);
}

template <class Visit>
void for_each_namespace(Visit visit) {
  with_loaders_lock([&](uint64_t /*loads*/) {
    visit(Namespace());
    for (const LoaderList* list = first_loader_list(); list != nullptr; list = list->next()) {
      if (const Namespace space(*list); !space.is_own()) visit(space);
    }
  });
}

// The module that holds this copy of the runtime.
Module own_module();
// How many of the first modules of this namespace came with the program, and not by dlopen or dlmopen.
size_t count_initial_modules();

template <class Visit>
void for_each_initial_module(Visit visit) {
  size_t left = count_initial_modules();
  for_each_module([&](const Module& module) {
    if (left != 0) visit(module);
    return left-- <= 1;
  });
}

bool is_initial(const Module& module);
inline bool was_loaded_with_program() { return is_initial(own_module()); }

}  // namespace nexus::probe
