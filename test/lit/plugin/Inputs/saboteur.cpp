// Linked around the plugin's instrument() and add_fast_paths(), and spoils their work in the way that $SABOTAGE names.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <cstdlib>

#include "ir/fast_path.h"
#include "ir/instrument.h"
#include "ir/runtime_calls.h"
#include "ir/steps.h"

using nexus::plugin::Event;
using FastPaths = std::vector<nexus::plugin::FastPath>;
using nexus::plugin::Scopes;
using nexus::plugin::Target;

Scopes instrument_rightly(const Target& target) asm("__real__ZN5nexus6plugin10instrumentERKNS0_6TargetE");
Scopes instrument_wrongly(const Target& target) asm("__wrap__ZN5nexus6plugin10instrumentERKNS0_6TargetE");
FastPaths add_rightly(llvm::Function& function) asm(
    "__real__ZN5nexus6plugin14add_fast_pathsERN4llvm8FunctionE");
FastPaths add_wrongly(llvm::Function& function) asm(
    "__wrap__ZN5nexus6plugin14add_fast_pathsERN4llvm8FunctionE");

namespace {

llvm::CallBase* last_call(llvm::Function& function, Event event) {
  llvm::CallBase* last = nullptr;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const auto report = call != nullptr ? nexus::plugin::report_of(*call) : std::nullopt;
    if (report && report->event == event) last = call;
  }
  return last;
}

}  // namespace

Scopes instrument_wrongly(const Target& target) {
  Scopes scopes = instrument_rightly(target);
  const auto [verb, object] = llvm::StringRef(std::getenv("SABOTAGE")).split('-');
  const std::pair<llvm::StringRef, Event> events[] = {{"enter", Event::Enter},
                                                      {"exit", Event::Exit},
                                                      {"throw", Event::Throw},
                                                      {"suspend", Event::Suspend},
                                                      {"resume", Event::Resume}};
  for (const auto& [name, event] : events) {
    llvm::CallBase* call = name == object ? last_call(*target.function, event) : nullptr;
    if (call == nullptr) continue;
    if (verb == "drop") call->eraseFromParent();
    if (verb == "repeat") call->clone()->insertAfter(call);
    if (verb == "retest")
      llvm::IRBuilder<>(call).CreateLoad(call->getArgOperand(0)->getType(), call->getArgOperand(0));
    if (verb == "misplace") call->moveAfter(call->getParent()->getTerminator());
  }
  // The text now tells which function came first.
  if (verb == "number")
    target.function->setSection(std::to_string(target.function->getParent()->global_size()));
  return scopes;
}

FastPaths add_wrongly(llvm::Function& function) {
  FastPaths paths = add_rightly(function);
  const auto [verb, field] = llvm::StringRef(std::getenv("SABOTAGE")).split('-');
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr || field.empty() || nexus::plugin::field_written_by(*store) != field) continue;
    if (verb == "drop") store->eraseFromParent();
    if (verb == "delay") store->moveAfter(store->getParent()->getTerminator()->getPrevNode());
    if (verb == "loosen") store->setVolatile(false);
    break;
  }
  return paths;
}
