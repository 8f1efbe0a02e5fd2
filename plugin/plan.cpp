#include "plan.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <bit>

#include "ir/labels.h"
#include "ir/notes.h"
#include "ir/suspensions.h"
#include "options/glob.h"
#include "options/spelling.h"
#include "source/diagnostics.h"
#include "source/names.h"

namespace nexus::plugin {
namespace {

using Declarations = llvm::DenseMap<const llvm::Value*, const clang::FunctionDecl*>;

// The metadata holds addresses in this process, which must not reach the output.
Declarations take_declarations(llvm::Module& module) {
  Declarations declarations;
  llvm::NamedMDNode* pairs = module.getNamedMetadata("clang.global.decl.ptrs");
  if (pairs == nullptr) return declarations;
  for (const llvm::MDNode* pair : pairs->operands()) {
    const auto* global = llvm::mdconst::dyn_extract_or_null<llvm::GlobalValue>(pair->getOperand(0));
    const uint64_t address = llvm::mdconst::extract<llvm::ConstantInt>(pair->getOperand(1))->getZExtValue();
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(std::bit_cast<const clang::Decl*>(address));
    if (global != nullptr && function != nullptr) declarations[global] = function;
  }
  module.eraseNamedMetadata(pairs);
  const unsigned on_locals = module.getMDKindID("clang.decl.ptr");
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::AllocaInst>(instruction) || !instruction.hasMetadata(on_locals)) continue;
      instruction.setMetadata(on_locals, nullptr);
      if (function.isPresplitCoroutine())
        instruction.setMetadata(kVariableMetadata, llvm::MDNode::get(module.getContext(), {}));
    }
  }
  return declarations;
}

// A thunk that cannot jump to a variadic method, since it must adjust the result, is a copy of that method.
void add_copying_thunks(const llvm::Module& module, Declarations& declarations) {
  const auto jumps = [](const llvm::BasicBlock& block) {
    return block.getTerminatingMustTailCall() != nullptr;
  };
  for (const llvm::Function& thunk : module) {
    if (!thunk.isVarArg() || !thunk.getName().starts_with("_ZT") || llvm::any_of(thunk, jumps)) continue;
    // Its name is the method's, with the adjustments after the _Z.
    const llvm::StringRef method = thunk.getName().substr(thunk.getName().find_first_of("NZ", 2));
    if (const auto* declaration = declarations.lookup(module.getFunction(("_Z" + method).str()))) {
      declarations[&thunk] = declaration;
    }
  }
}

// The variants of a constructor or destructor differ in one digit of their names: D0 deletes, C1 and D1 handle
// a complete object, C2 and D2 a base. One that calls a higher variant leaves the body to it.
bool forwards_to_other_variant(const llvm::Function& function, const Declarations& declarations) {
  const clang::FunctionDecl* declaration = declarations.lookup(&function);
  if (!llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(declaration)) return false;
  if (llvm::isa<clang::CXXDestructorDecl>(declaration) && function.getName().ends_with("D0Ev")) return true;
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && declarations.lookup(call->getCalledOperand()) == declaration &&
           call->getCalledOperand()->getName() > function.getName();
  });
}

bool resolves_ifunc(const llvm::Function& function) {
  return llvm::any_of(function.users(),
                      [](const llvm::User* user) { return llvm::isa<llvm::GlobalIFunc>(user); });
}

bool is_called_by_resolver(const llvm::Function& function) {
  if (function.getParent()->ifunc_empty()) return false;
  llvm::SetVector<const llvm::Function*> callers;
  callers.insert(&function);
  for (size_t next = 0; next < callers.size(); ++next) {
    for (const llvm::User* user : callers[next]->users()) {
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) callers.insert(call->getFunction());
    }
  }
  return llvm::any_of(callers, [](const llvm::Function* caller) { return resolves_ifunc(*caller); });
}

Decision decide_for(const llvm::Function& function, Kind kind, const Declarations& declarations,
                    const Globs& globs) {
  Decision decision = decide(*declarations.lookup(&function), kind, globs);
  if (!decision.point) return decision;
  if (forwards_to_other_variant(function, declarations)) {
    return {std::nullopt, "another variant of it holds the body"};
  }
  if (resolves_ifunc(function)) {
    return {std::nullopt, "it resolves an ifunc, so it runs before the runtime is loaded",
            !decision.point->from_glob};
  }
  // A scope would give it a stack canary, which a static program's resolvers cannot read yet.
  if (function.hasStackProtectorFnAttr() && is_called_by_resolver(function)) {
    return {std::nullopt, "an ifunc resolver calls it, before the stack protector works",
            !decision.point->from_glob};
  }
  return decision;
}

void explain(const Decision& decision, Kind kind, const llvm::Function& function,
             const clang::FunctionDecl& declaration, const DebugOptions& debug) {
  if (decision.refused_by_name) {
    report_warning(declaration.getASTContext().getDiagnostics(), declaration.getLocation(),
                   llvm::Twine("cannot ") + name_of(kind) + " '" + qualified_name(declaration) +
                       "': " + decision.reason);
  }
  if (!debug.log || decision.reason.empty()) return;
  if (const std::string name = qualified_name(declaration); debug.shows(name)) {
    llvm::errs() << "nexus: " << (decision.point ? "" : "no ") << name_of(kind) << " for " << name << " ("
                 << function.getName() << "): " << decision.reason << "\n";
  }
}

void add_readers(llvm::Function& function, const clang::FunctionDecl& declaration,
                 const LabelReaders& readers, Point& point) {
  const bool is_complete = readers.complete(declaration, point);
  // A thunk that is a copy of its method gets `this` before that is adjusted.
  if (function.getName().starts_with("_ZT"))
    std::erase_if(point.readers, [](const Reader& reader) { return !reader.parameter; });
  if (is_complete && can_call_readers(function, point.readers)) return;
  point.readers.clear();
  (point.from_glob ? report_warning : report_error)(
      declaration.getASTContext().getDiagnostics(), declaration.getLocation(),
      "cannot read the labels of '" + point.name + "' here; its attribute must come before its body");
}

// Only the whole program can tell whether a glob matches nothing, so each file leaves word of how near it came.
void report_globs(llvm::Module& module, const Declarations& declarations, const Globs& globs) {
  if (!globs.can_select() || declarations.empty()) return;
  std::vector<std::string> names;
  for (const llvm::Function& function : module) {
    const clang::FunctionDecl* declaration = declarations.lookup(&function);
    if (declaration != nullptr && !function.isDeclaration() && reason_to_leave_out(*declaration) == nullptr)
      names.push_back(qualified_name(*declaration));
  }
  for (const Kind kind : kKinds) {
    for (const std::string& glob : kind == Kind::Profile ? globs.profile : globs.trace) {
      const auto match =
          llvm::find_if(names, [&](const std::string& name) { return options::glob_matches(glob, name); });
      options::NearestName nearest(glob);
      if (match == names.end()) llvm::for_each(names, [&](const std::string& name) { nearest.offer(name); });
      add_glob_note(module, name_of(kind), glob,
                    match != names.end() ? std::string_view(*match) : nearest.name());
    }
  }
}

}  // namespace

std::vector<Target> plan(llvm::Module& module, const Arguments& arguments, const LabelReaders& readers) {
  Declarations declarations = take_declarations(module);
  add_copying_thunks(module, declarations);
  report_globs(module, declarations, arguments.globs);
  std::vector<Target> targets;
  for (llvm::Function& function : module) {
    const clang::FunctionDecl* declaration = declarations.lookup(&function);
    if (declaration == nullptr || function.isDeclaration()) continue;
    Target target{&function, {}, declaration->getASTContext().getLangOpts().CPlusPlus != 0};
    for (const Kind kind : kKinds) {
      Decision decision = decide_for(function, kind, declarations, arguments.globs);
      explain(decision, kind, function, *declaration, arguments.debug);
      if (!decision.point) continue;
      add_readers(function, *declaration, readers, *decision.point);
      target.points.push_back(std::move(*decision.point));
    }
    if (!target.points.empty()) targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace nexus::plugin
