#include "determinism.h"

#include <llvm/Support/raw_ostream.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <random>

namespace nexus::plugin {
namespace {

constexpr int kShuffledRounds = 5;

// New symbols are appended in the order of their first use, which the numbering in the text would show.
template <class Range, class Append>
void sort_by_name(Range symbols, Append append) {
  std::multimap<llvm::StringRef, decltype(&*symbols.begin())> sorted;
  for (auto& symbol : symbols) sorted.emplace(symbol.getName(), &symbol);
  for (const auto& [name, symbol] : sorted) {
    symbol->removeFromParent();
    append(symbol);
  }
}

std::unique_ptr<llvm::Module> instrumented_copy(const llvm::Module& module, std::vector<Target> targets) {
  llvm::ValueToValueMapTy copies;
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module, copies);
  for (Target& target : targets) {
    target.function = llvm::cast<llvm::Function>(copies[target.function]);
    instrument(target);
  }
  sort_by_name(copy->functions(), [&](llvm::Function* symbol) { copy->getFunctionList().push_back(symbol); });
  sort_by_name(copy->globals(), [&](llvm::GlobalVariable* symbol) { copy->insertGlobalVariable(symbol); });
  return copy;
}

template <class Printable>
std::string text_of(const Printable& printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

std::string print_difference(const llvm::Module& old_module, const llvm::Module& new_module,
                             std::span<const Target> targets) {
  const auto print = [](const std::string& name, const std::string& old_text, const std::string& new_text) {
    llvm::errs() << "; nexus: " << name << ", old\n"
                 << old_text << "; nexus: " << name << ", new\n"
                 << new_text;
    return name;
  };
  for (const Target& target : targets) {
    const std::string old_text = text_of(*old_module.getFunction(target.function->getName()));
    const std::string new_text = text_of(*new_module.getFunction(target.function->getName()));
    if (old_text != new_text) return print(target.points.front().name, old_text, new_text);
  }
  return print(old_module.getSourceFileName(), text_of(old_module), text_of(new_module));
}

}  // namespace

std::string find_order_dependence(const llvm::Module& module, std::span<const Target> targets) {
  std::vector<Target> order(targets.begin(), targets.end());
  const std::unique_ptr<llvm::Module> reference = instrumented_copy(module, order);
  const std::string expected = text_of(*reference);
  std::mt19937 random(targets.size());  // a failure can be repeated
  for (int round = 0; round < kShuffledRounds; ++round) {
    std::ranges::shuffle(order, random);
    const std::unique_ptr<llvm::Module> copy = instrumented_copy(module, order);
    if (text_of(*copy) != expected) return print_difference(*reference, *copy, targets);
  }
  return "";
}

}  // namespace nexus::plugin
