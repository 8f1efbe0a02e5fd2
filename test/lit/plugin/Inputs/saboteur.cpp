// Linked around the plugin's instrument(), and spoils its work in the way that $SABOTAGE names.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <cstdlib>

#include "ir/instrument.h"
#include "ir/runtime_calls.h"

using nexus::plugin::Event;
using nexus::plugin::Scopes;
using nexus::plugin::Target;

Scopes instrument_rightly(const Target& target) asm("__real__ZN5nexus6plugin10instrumentERKNS0_6TargetE");
Scopes instrument_wrongly(const Target& target) asm("__wrap__ZN5nexus6plugin10instrumentERKNS0_6TargetE");

namespace {

llvm::CallBase* last_call(llvm::Function& function, Event event) {
  llvm::CallBase* last = nullptr;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && nexus::plugin::event_of(*call) == event) last = call;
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
    if (verb == "misplace") call->moveAfter(call->getParent()->getTerminator());
  }
  // The text now tells which function came first.
  if (verb == "number")
    target.function->setSection(std::to_string(target.function->getParent()->global_size()));
  return scopes;
}
