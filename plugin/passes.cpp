#include "passes.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Passes/PassBuilder.h>

#include <functional>
#include <memory>
#include <utility>

#include "count/count.h"
#include "determinism.h"
#include "ir/coroutine_calls.h"
#include "ir/fast_path.h"
#include "ir/labels.h"
#include "ir/longjmp.h"
#include "ir/notes.h"
#include "ir/verify.h"
#include "ir/verify_fast_path.h"
#include "plan.h"
#include "source/diagnostics.h"

namespace nexus::plugin {
namespace {

// Holds the qualified name of a function that is traced only if it survives inlining.
constexpr llvm::StringLiteral kPostponed = "nexus-trace";

class Instrumenter {
 public:
  Instrumenter(Arguments arguments, std::shared_ptr<const LabelReaders> readers,
               clang::DiagnosticsEngine& diagnostics)
      : arguments_(std::move(arguments)), readers_(std::move(readers)), diagnostics_(diagnostics) {}

  bool run_before_optimizer(llvm::Module& module, bool optimizer_follows) {
    std::vector<Target> targets = plan(module, arguments_, *readers_);
    bool changes = !targets.empty() || arguments_.globs.can_select();
    // A file without a profiled function needs no runtime.
    reports_longjmps_ = llvm::any_of(targets, is_profiled);
    if (reports_longjmps_) report_longjmps(module);
    if (arguments_.count && !optimizer_follows && !std::exchange(has_refused_count_, true))
      report_error(diagnostics_, {},
                   "-fplugin-arg-nexus-count counts optimized code, so it cannot go with -save-temps");
    if (arguments_.skip_inlined && optimizer_follows) {
      std::erase_if(targets, [&](const Target& target) { return postpone(target); });
    }
    run(module, targets);
    changes |= follow_coroutines(module);
    changes |= remove_label_scaffolding(module);
    if (!optimizer_follows) inline_common_paths(module);
    return changes;
  }

  bool run_after_optimizer(llvm::Module& module) {
    std::vector<Target> targets;
    for (llvm::Function& function : module) {
      if (!function.hasFnAttribute(kPostponed)) continue;
      const Point point{
          Kind::Trace, function.getFnAttribute(kPostponed).getValueAsString().str(), "", {}, true};
      function.removeFnAttr(kPostponed);
      if (!function.isDeclaration()) targets.push_back({&function, {point}, is_cxx_, /*is_optimized=*/true});
    }
    run(module, targets);
    if (arguments_.count) count(module);
    return inline_common_paths(module) || !targets.empty() || arguments_.count;
  }

 private:
  void count(llvm::Module& module) {
    if (!can_count_for(module))
      return report_error(diagnostics_, {}, "-fplugin-arg-nexus-count needs Linux on x86-64 or aarch64");
    count_work(module);
    // The work of a call that longjmp has left ends here, whichever file has the call.
    if (!std::exchange(reports_longjmps_, true)) report_longjmps(module);
    if (!arguments_.debug.verify) return;
    for (llvm::Function& function : module) {
      if (!function.isDeclaration())
        reject(llvm::demangle(function.getName()), function, find_fault(function, {}));
    }
  }

  static bool is_profiled(const Target& target) {
    return llvm::any_of(target.points, [](const Point& point) { return point.kind == Kind::Profile; });
  }

  bool postpone(const Target& target) {
    const Point& outermost = target.points.front();
    // The optimizer splits a coroutine into several functions.
    if (outermost.kind != Kind::Trace || !outermost.from_glob || target.function->isPresplitCoroutine()) {
      return false;
    }
    target.function->addFnAttr(kPostponed, outermost.name);
    is_cxx_ = target.is_cxx;
    return true;
  }

  void run(llvm::Module& module, const std::vector<Target>& targets) {
    const DebugOptions& debug = arguments_.debug;
    if (debug.deterministic && !targets.empty()) {
      if (const std::string name = find_order_dependence(module, targets); !name.empty()) {
        fail(name, "the result depends on the order of the functions");
      }
    }
    for (const Target& target : targets) {
      const std::string& name = target.points.front().name;
      if (debug.print_before) print(name, "before", *target.function);
      const Scopes scopes = instrument(target);
      const bool is_copy = scopes.function != target.function;
      if (debug.print_after) print(name, "after", *target.function);
      if (debug.print_after && is_copy) print(name, "its copy", *scopes.function);
      if (debug.verify && is_copy) verify(name, {target.function, {}});
      if (debug.verify) verify(name, scopes);
    }
    if (!targets.empty()) add_sites_note(module);
    has_sites_ |= !targets.empty();
  }

  bool follow_coroutines(llvm::Module& module) {
    bool changes = false;
    for (llvm::Function& function : module) {
      if (!function.isPresplitCoroutine() || !add_coroutine_calls(function)) continue;
      changes = true;
      if (arguments_.debug.verify) verify(llvm::demangle(function.getName()), {&function, {}});
    }
    return changes;
  }

  // Returns whether it may have changed anything.
  bool inline_common_paths(llvm::Module& module) {
    if (!has_sites_) return false;
    for (llvm::Function& function : module) {
      const std::vector<FastPath> paths = add_fast_paths(function);
      if (!arguments_.debug.verify || paths.empty()) continue;
      std::string fault = find_fault(function, {});
      for (const FastPath& path : paths) fault = fault.empty() ? find_fault(path) : fault;
      reject(llvm::demangle(function.getName()), function, fault);
    }
    return true;
  }

  void print(const std::string& name, const char* which, const llvm::Function& function) const {
    if (arguments_.debug.shows(name))
      llvm::errs() << "; nexus: " << name << ", " << which << "\n" << function;
  }

  void verify(const std::string& name, const Scopes& scopes) {
    reject(name, *scopes.function, find_fault(*scopes.function, scopes.sites));
  }

  void reject(const std::string& name, llvm::Function& function, const std::string& fault) {
    if (fault.empty()) return;
    fail(name, fault);
    function.deleteBody();  // later passes could crash on it
  }

  void fail(const std::string& name, const std::string& fault) {
    report_error(diagnostics_, {}, "the Nexus plugin instrumented '" + name + "' wrongly: " + fault);
  }

  Arguments arguments_;
  std::shared_ptr<const LabelReaders> readers_;
  clang::DiagnosticsEngine& diagnostics_;
  bool is_cxx_ = true;
  bool has_sites_ = false;
  bool reports_longjmps_ = false;
  bool has_refused_count_ = false;
};

struct NexusPass : llvm::PassInfoMixin<NexusPass> {
  explicit NexusPass(std::function<bool(llvm::Module&)> change) : change(std::move(change)) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) const {
    return change(module) ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name

  std::function<bool(llvm::Module&)> change;
};

void join_pipeline(llvm::PassBuilder& builder, const std::shared_ptr<Instrumenter>& instrumenter) {
  builder.registerPipelineStartEPCallback([=](llvm::ModulePassManager& passes, auto...) {
    passes.addPass(
        NexusPass([=](llvm::Module& module) { return instrumenter->run_before_optimizer(module, true); }));
  });
  builder.registerOptimizerLastEPCallback([=](llvm::ModulePassManager& passes, auto...) {
    passes.addPass(
        NexusPass([=](llvm::Module& module) { return instrumenter->run_after_optimizer(module); }));
  });
}

// -save-temps writes the IR with no pipeline, and optimizes it in a process that has no AST. The pass that writes
// it still runs, so step in before that. A second run finds nothing to do.
void precede_any_pass(llvm::PassBuilder& builder, const std::shared_ptr<Instrumenter>& instrumenter) {
  builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
      [=](llvm::StringRef /*pass*/, const llvm::Any& unit) {
        if (const auto* module = llvm::any_cast<const llvm::Module*>(&unit)) {
          instrumenter->run_before_optimizer(const_cast<llvm::Module&>(**module), false);
        }
      });
}

}  // namespace

void add_passes(clang::CodeGenOptions& codegen, const Arguments& arguments,
                std::shared_ptr<const LabelReaders> readers, clang::DiagnosticsEngine& diagnostics) {
  codegen.PassBuilderCallbacks.emplace_back(
      [instrumenter = std::make_shared<Instrumenter>(arguments, std::move(readers), diagnostics),
       attach = codegen.DisableLLVMPasses ? precede_any_pass : join_pipeline](llvm::PassBuilder& builder) {
        attach(builder, instrumenter);
      });
}

}  // namespace nexus::plugin
