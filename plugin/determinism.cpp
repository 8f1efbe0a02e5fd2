#include "determinism.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/raw_ostream.h>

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

// With a context of its own, so that the numbering of one copy cannot reach the next.
struct InstrumentedCopy {
  InstrumentedCopy(llvm::StringRef bitcode, std::vector<Target> targets)
      : module(llvm::cantFail(llvm::parseBitcodeFile({bitcode, ""}, context))) {
    for (Target& target : targets) {
      target.function = module->getFunction(target.function->getName());
      instrument(target);
    }
    sort_by_name(module->functions(),
                 [&](llvm::Function* symbol) { module->getFunctionList().push_back(symbol); });
    sort_by_name(module->globals(),
                 [&](llvm::GlobalVariable* symbol) { module->insertGlobalVariable(symbol); });
  }

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

template <class Printable>
std::string text_of(const Printable& printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  // A copied function gets the next free numbers for its groups of source locations; they never reach the output.
  std::string stable;
  for (const llvm::StringRef piece : llvm::split(text, "atomGroup: "))
    stable += piece.drop_while(llvm::isDigit);
  return stable;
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
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  const InstrumentedCopy reference(bitcode, order);
  const std::string expected = text_of(*reference.module);
  std::mt19937 random(targets.size());  // a failure can be repeated
  for (int round = 0; round < kShuffledRounds; ++round) {
    std::ranges::shuffle(order, random);
    const InstrumentedCopy copy(bitcode, order);
    if (text_of(*copy.module) != expected) return print_difference(*reference.module, *copy.module, targets);
  }
  return "";
}

}  // namespace nexus::plugin
