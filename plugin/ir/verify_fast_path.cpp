#include "ir/verify_fast_path.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/CFG.h>

#include "ir/runtime_calls.h"
#include "ir/steps.h"

namespace nexus::plugin {
namespace {

// What a path may store, in this order, and whether it then calls the runtime. These are the rules of <nexus/inline.h>,
// stated a second time: a path does the whole event, or leaves the runtime a state from which to do it.
std::vector<std::string> allowed_paths(Report report) {
  const std::string fill = "scope.frame scope.return_address scope.state ";
  if (report.kind == Kind::Trace) {
    const std::string writer = "thread.tracer.writer";
    const std::string send = "tracer.events[] tracer.position[] ";
    const std::string event = report.event == Event::Enter
                                  ? "thread.tracer.top " + fill + "scope.call " + send
                                  : send + "scope.call thread.tracer.top ";
    const std::string whole = writer + " " + event + writer;
    return {"runtime", writer + " " + writer + " runtime", whole, whole + " runtime(null)"};
  }
  if (report.event == Event::Exit) {
    return {"runtime", "scope.call tally.open_since thread.top",
            "scope.call call.private0 call.private1 runtime",
            "scope.call tally.recent[] tally.recent_count tally.open_since thread.top"};
  }
  std::vector<std::string> paths = {"runtime"};
  for (const char* timing : {"", "call.private0 "}) {
    for (const char* end : {"tally.open_since tally.calls", "thread.top runtime"})
      paths.push_back("scope.call " + fill + "call.private1 " + timing + "scope.start thread.top " + end);
  }
  return paths;
}

// The name of what `instruction` does, if it has an effect, on a path that comes from `previous`.
llvm::StringRef effect_of(const llvm::Instruction& instruction, const llvm::BasicBlock* previous) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return store->isVolatile() && !field_written_by(*store).empty() ? field_written_by(*store)
                                                                    : "(a loose store)";
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return load->isVolatile() ? "" : "(a loose load)";
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || !report_of(*call)) return "";
  const llvm::Value* argument = call->getArgOperand(1)->DoPHITranslation(call->getParent(), previous);
  return llvm::isa<llvm::ConstantPointerNull>(argument) ? "runtime(null)" : "runtime";
}

class FastPathWalker {
 public:
  explicit FastPathWalker(const FastPath& path) : after_(path.after), allowed_(allowed_paths(path.report)) {}

  // The code has no loop, and few paths.
  std::string find_fault(const llvm::BasicBlock* block, const llvm::BasicBlock* previous,
                         llvm::SmallVector<llvm::StringRef, 16> effects) const {
    if (block == after_) {
      const std::string path = llvm::join(effects, " ");
      return llvm::is_contained(allowed_, path) ? ""
                                                : "an inline path does what the ABI forbids: [" + path + "]";
    }
    for (const llvm::Instruction& instruction : *block) {
      if (const llvm::StringRef effect = effect_of(instruction, previous); !effect.empty())
        effects.push_back(effect);
    }
    for (const llvm::BasicBlock* next : llvm::successors(block)) {
      if (std::string fault = find_fault(next, block, effects); !fault.empty()) return fault;
    }
    return "";
  }

 private:
  const llvm::BasicBlock* after_;
  std::vector<std::string> allowed_;
};

}  // namespace

std::string find_fault(const FastPath& path) {
  return FastPathWalker(path).find_fault(path.first, nullptr, {});
}

}  // namespace nexus::plugin
