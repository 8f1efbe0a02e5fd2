#include "probe/heap/allocator_names.h"

#include "base/text.h"

namespace nexus::probe {
namespace {

using enum Outcome;

// Any library may define one of these alone.
constexpr AllocatorFunction kStandard[] = {
    {"malloc", Block, "s"},         {"free", Frees, "p"},           {"calloc", Block, "ns"},
    {"realloc", Block, "ps"},       {"reallocarray", Block, "pns"}, {"posix_memalign", Error, "o-s"},
    {"aligned_alloc", Block, "-s"}, {"memalign", Block, "-s"},      {"valloc", Block, "s"},
    {"pvalloc", Block, "s"},        {"free_sized", Frees, "p"},     {"free_aligned_sized", Frees, "p"}};

constexpr AllocatorFunction kOperators[] = {{"_Znwm", Block, "s"},
                                            {"_Znam", Block, "s"},
                                            {"_ZnwmRKSt9nothrow_t", Block, "s"},
                                            {"_ZnamRKSt9nothrow_t", Block, "s"},
                                            {"_ZnwmSt11align_val_t", Block, "s"},
                                            {"_ZnamSt11align_val_t", Block, "s"},
                                            {"_ZnwmSt11align_val_tRKSt9nothrow_t", Block, "s"},
                                            {"_ZnamSt11align_val_tRKSt9nothrow_t", Block, "s"},
                                            {"_ZdlPv", Frees, "p"},
                                            {"_ZdaPv", Frees, "p"},
                                            {"_ZdlPvm", Frees, "p"},
                                            {"_ZdaPvm", Frees, "p"},
                                            {"_ZdlPvRKSt9nothrow_t", Frees, "p"},
                                            {"_ZdaPvRKSt9nothrow_t", Frees, "p"},
                                            {"_ZdlPvSt11align_val_t", Frees, "p"},
                                            {"_ZdaPvSt11align_val_t", Frees, "p"},
                                            {"_ZdlPvmSt11align_val_t", Frees, "p"},
                                            {"_ZdaPvmSt11align_val_t", Frees, "p"},
                                            {"_ZdlPvSt11align_val_tRKSt9nothrow_t", Frees, "p"},
                                            {"_ZdaPvSt11align_val_tRKSt9nothrow_t", Frees, "p"}};

// Elsewhere than in an allocator these call malloc, or are other functions of the same name.
constexpr AllocatorFunction kExtensions[] = {{"strdup", Block, ""},        {"strndup", Block, ""},
                                             {"__strdup", Block, ""},      {"__strndup", Block, ""},
                                             {"wcsdup", WideText, ""},     {"mbsdup", Block, ""},
                                             {"realpath", Block, "-b"},    {"reallocf", BlockOrFrees, "ps"},
                                             {"reallocarr", Error, "Pns"}, {"cfree", Frees, "p"},
                                             {"vfree", Frees, "p"},        {"mallocx", Block, "s"},
                                             {"rallocx", Block, "ps"},     {"xallocx", NewSize, "ps"},
                                             {"dallocx", Frees, "p"},      {"sdallocx", Frees, "p"}};

// These names follow the prefix tc_.
constexpr AllocatorFunction kTcmalloc[] = {{"malloc_skip_new_handler", Block, "s"},
                                           {"new", Block, "s"},
                                           {"new_nothrow", Block, "s"},
                                           {"new_aligned", Block, "s"},
                                           {"new_aligned_nothrow", Block, "s"},
                                           {"newarray", Block, "s"},
                                           {"newarray_nothrow", Block, "s"},
                                           {"newarray_aligned", Block, "s"},
                                           {"newarray_aligned_nothrow", Block, "s"},
                                           {"delete", Frees, "p"},
                                           {"delete_nothrow", Frees, "p"},
                                           {"delete_sized", Frees, "p"},
                                           {"delete_aligned", Frees, "p"},
                                           {"delete_aligned_nothrow", Frees, "p"},
                                           {"delete_sized_aligned", Frees, "p"},
                                           {"deletearray", Frees, "p"},
                                           {"deletearray_nothrow", Frees, "p"},
                                           {"deletearray_sized", Frees, "p"},
                                           {"deletearray_aligned", Frees, "p"},
                                           {"deletearray_aligned_nothrow", Frees, "p"},
                                           {"deletearray_sized_aligned", Frees, "p"}};

// These follow mi_, and also mi_heap_, where a heap is the first argument.
constexpr AllocatorFunction kMimalloc[] = {{"zalloc", Block, "s"},
                                           {"mallocn", Block, "ns"},
                                           {"malloc_small", Block, "s"},
                                           {"zalloc_small", Block, "s"},
                                           {"malloc_aligned", Block, "s"},
                                           {"malloc_aligned_at", Block, "s"},
                                           {"zalloc_aligned", Block, "s"},
                                           {"zalloc_aligned_at", Block, "s"},
                                           {"calloc_aligned", Block, "ns"},
                                           {"calloc_aligned_at", Block, "ns"},
                                           {"reallocn", Block, "pns"},
                                           {"realloc_aligned", Block, "ps"},
                                           {"realloc_aligned_at", Block, "ps"},
                                           {"rezalloc", Block, "ps"},
                                           {"rezalloc_aligned", Block, "ps"},
                                           {"rezalloc_aligned_at", Block, "ps"},
                                           {"recalloc", Block, "pns"},
                                           {"recalloc_aligned", Block, "pns"},
                                           {"recalloc_aligned_at", Block, "pns"},
                                           {"alloc_new", Block, "s"},
                                           {"alloc_new_n", Block, "ns"}};

// These follow only mi_.
constexpr AllocatorFunction kMimallocWithoutHeap[] = {{"new", Block, "s"},
                                                      {"new_nothrow", Block, "s"},
                                                      {"new_aligned", Block, "s"},
                                                      {"new_aligned_nothrow", Block, "s"},
                                                      {"new_n", Block, "ns"},
                                                      {"new_realloc", Block, "ps"},
                                                      {"new_reallocn", Block, "pns"},
                                                      {"aligned_recalloc", Block, "pns"},
                                                      {"aligned_offset_recalloc", Block, "pns"},
                                                      {"expand", Block, "ps"},
                                                      {"_expand", Block, "ps"},
                                                      {"dupenv_s", Error, "o"},
                                                      {"free_size", Frees, "p"},
                                                      {"free_aligned", Frees, "p"},
                                                      {"free_size_aligned", Frees, "p"},
                                                      {"heap_destroy", FreesHeap, ""}};

Usage after_heap_argument(Usage usage) {
  for (uint8_t* place : {&usage.size, &usage.count, &usage.old_block, &usage.stored_block, &usage.buffer}) {
    if (*place != Usage::kNone) ++*place;
  }
  return usage;
}

}  // namespace

AllocatorFunctions operator_functions() { return kOperators; }

bool is_libc(const Module& module) { return module.find("gnu_get_libc_version") != nullptr; }

size_t find_allocator_functions(const Module& module, std::span<Definition, kMostDefinitions> found) {
  size_t count = 0;
  const auto find = [&](std::string_view prefix, std::string_view rest) {
    base::Text<64> name;
    name << prefix << rest;
    Elf64_Sym* const symbol = module.find(name.view());
    return symbol != nullptr && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? symbol : nullptr;
  };
  const auto add = [&](std::string_view prefix, std::initializer_list<AllocatorFunctions> tables) {
    for (const AllocatorFunctions table : tables) {
      for (const AllocatorFunction& function : table) {
        Elf64_Sym* const symbol = count < found.size() ? find(prefix, function.name) : nullptr;
        if (symbol != nullptr)
          found[count++] = {symbol,
                            prefix == "mi_heap_" ? after_heap_argument(function.usage) : function.usage};
      }
    }
  };
  const auto has_set = [&](std::string_view prefix) {
    return find(prefix, "malloc") != nullptr && find(prefix, "free") != nullptr;
  };
  add("", {kStandard});
  if (has_set("") && !is_libc(module)) add("", {kOperators, kExtensions});
  if (has_set("je_")) add("je_", {kStandard, kExtensions});
  if (has_set("tc_")) add("tc_", {kStandard, kExtensions, kTcmalloc});
  if (has_set("mi_")) {
    add("mi_", {kStandard, kExtensions, kMimalloc, kMimallocWithoutHeap});
    add("mi_heap_", {kStandard, kExtensions, kMimalloc});
  }
  return count;
}

}  // namespace nexus::probe
