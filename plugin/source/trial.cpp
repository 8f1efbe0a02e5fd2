#include "source/trial.h"

#include <llvm/Support/Errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tuple>

namespace nexus::plugin {
namespace {

class ExitAtError : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& /*info*/) override {
    if (level >= clang::DiagnosticsEngine::Error) _exit(0);
  }
};

}  // namespace

void instantiate_what_is_used(clang::Sema& sema) {
  do {
    sema.PerformPendingInstantiations();
  } while (sema.DefineUsedVTables());
}

void Trial::start_copy() {
  int ends[2];
  if (pipe(ends) != 0) return;
  copy_ = fork();
  pipe_ = ends[copy_ == 0 ? 1 : 0];
  close(ends[copy_ == 0 ? 0 : 1]);
  if (copy_ < 0) close(pipe_);
  if (copy_ != 0) return;
  // The destructor of the compiler's own consumer may write a file.
  std::ignore = sema_.getDiagnostics().takeClient().release();
  sema_.getDiagnostics().setClient(new ExitAtError);
}

void Trial::end_copy() {
  if (copy_ == 0) _exit(0);
  if (copy_ < 0) return;
  llvm::sys::RetryAfterSignal(-1, waitpid, copy_, nullptr, 0);
  close(pipe_);
  copy_ = -1;
}

// Where no copy can be made, the step runs untried.
bool Trial::run_if_well_formed(llvm::function_ref<void()> step) {
  if (copy_ < 0 && sema_.getLangOpts().CPlusPlus) start_copy();
  char went_well = 1;
  if (copy_ > 0 && llvm::sys::RetryAfterSignal(-1, ::read, pipe_, &went_well, 1) != 1) {
    end_copy();
    return false;
  }
  clang::DiagnosticsEngine& diagnostics = sema_.getDiagnostics();
  const bool ignored_warnings = diagnostics.getIgnoreAllWarnings();
  diagnostics.setIgnoreAllWarnings(true);
  step();
  instantiate_what_is_used(sema_);
  diagnostics.setIgnoreAllWarnings(ignored_warnings);
  if (copy_ == 0 && llvm::sys::RetryAfterSignal(-1, ::write, pipe_, &went_well, 1) != 1) _exit(0);
  return true;
}

}  // namespace nexus::plugin
