#include "ir/instrument.h"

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

}  // namespace

std::vector<const llvm::GlobalVariable*> instrument(const Target& target) {
  llvm::Function& function = *target.function;
  // These promises, such as [[gnu::const]], no longer hold.
  for (const auto promise :
       {llvm::Attribute::Memory, llvm::Attribute::Speculatable, llvm::Attribute::NoSync}) {
    remove_here_and_at_calls(function, promise);
  }
  std::vector<const llvm::GlobalVariable*> sites;
  for (const Point& point : llvm::reverse(target.points)) {
    if (point.kind == Kind::Profile) {
      remove_here_and_at_calls(function, llvm::Attribute::AlwaysInline);  // from [[gnu::flatten]]
      function.addFnAttr(llvm::Attribute::NoInline);
    }
    RuntimeCalls calls(function, point);
    sites.push_back(&calls.site());
    if (function.isPresplitCoroutine()) {
      add_coroutine_scope(function, calls);
    } else {
      // Functions with different personalities are not inlined into each other.
      add_function_scope(function, calls, target.is_cxx ? "__gxx_personality_v0" : "__gcc_personality_v0");
    }
  }
  return sites;
}

}  // namespace nexus::plugin
