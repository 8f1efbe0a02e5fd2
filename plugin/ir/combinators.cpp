#include "ir/combinators.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <nexus/abi.h>

#include <cstdlib>
#include <memory>

namespace nexus::plugin {
namespace {

uint64_t awaited_by_name(const llvm::Function* function) {
  const std::string symbol = function != nullptr ? function->getName().str() : "";
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return 0;
  const std::unique_ptr<char, void (*)(void*)> name(demangler.getFunctionBaseName(nullptr, nullptr),
                                                    &std::free);
  constexpr llvm::StringLiteral kFirst[] = {"operator||", "when_any", "collectAny", "race"};
  constexpr llvm::StringLiteral kAll[] = {"operator&&", "when_all",        "when_all_ready",
                                          "collectAll", "collectAllRange", "gather"};
  if (name == nullptr) return 0;
  return llvm::is_contained(kFirst, name.get()) ? NEXUS_AWAITS_FIRST
         : llvm::is_contained(kAll, name.get()) ? NEXUS_AWAITS_ALL
                                                : 0;
}

}  // namespace

uint64_t what_is_awaited(const llvm::Function& coroutine, const Suspension& await) {
  if (const uint64_t own = awaited_by_name(&coroutine)) return own;
  uint64_t awaited = 0;
  for (const llvm::CallBase* call : await.operand) awaited |= awaited_by_name(call->getCalledFunction());
  return awaited != (NEXUS_AWAITS_FIRST | NEXUS_AWAITS_ALL) ? awaited : 0;
}

}  // namespace nexus::plugin
