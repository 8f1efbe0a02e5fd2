#include "ir/instrument.h"

#include "ir/awake_copy.h"
#include "ir/coroutine_calls.h"
#include "ir/runtime_calls.h"
#include "ir/scopes.h"

namespace nexus::plugin {
namespace {

void remove_here_and_at_calls(llvm::Function& function, llvm::Attribute::AttrKind attribute) {
  function.removeFnAttr(attribute);
  for (llvm::User* user : function.users()) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call != nullptr && call->getCalledOperand() == &function) call->removeFnAttr(attribute);
  }
}

bool is_mostly_dormant(const Point& point) {
  return point.kind == Kind::Trace &&
         (point.from_glob || trace_mode_of(point.arguments) == options::TraceMode::None);
}

}  // namespace

Scopes instrument(const Target& target) {
  llvm::Function& function = *target.function;
  // These promises, such as [[gnu::const]], no longer hold.
  for (const auto promise :
       {llvm::Attribute::Memory, llvm::Attribute::Speculatable, llvm::Attribute::NoSync}) {
    remove_here_and_at_calls(function, promise);
  }
  llvm::Function* copy = target.is_optimized ? make_awake_copy(function) : nullptr;
  Scopes scopes{copy != nullptr ? copy : &function, {}};
  for (const Point& point : llvm::reverse(target.points)) {
    if (point.kind == Kind::Profile) {
      remove_here_and_at_calls(function, llvm::Attribute::AlwaysInline);  // from [[gnu::flatten]]
      function.addFnAttr(llvm::Attribute::NoInline);
    }
    if (point.kind == Kind::Profile && function.isPresplitCoroutine()) {
      add_coroutine_calls(function, &point);
      continue;
    }
    RuntimeCalls calls(*scopes.function, point, copy == nullptr && is_mostly_dormant(point));
    scopes.sites.push_back(&calls.site());
    if (function.isPresplitCoroutine()) {
      add_coroutine_scope(
          function, find_suspensions(function),
          [&](llvm::Instruction& position, const CoroutineEvent& event) {
            calls.insert_before(position, event.event);
          },
          /*needs_flag=*/true);
    } else {
      // Functions with different personalities are not inlined into each other.
      add_function_scope(*scopes.function, calls,
                         target.is_cxx ? "__gxx_personality_v0" : "__gcc_personality_v0");
    }
    if (copy != nullptr) jump_to_copy_if_awake(function, *copy, calls.site());
  }
  return scopes;
}

}  // namespace nexus::plugin
