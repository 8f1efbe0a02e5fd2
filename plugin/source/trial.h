// Keeps the code that a glob's path brings in from breaking the user's build.
//
// A member of a template may prove ill-formed only as it is instantiated, and Clang cannot take an instantiation back. So
// a forked copy of the compiler goes ahead, tells of each step that went well, and ends at the first error. That costs one
// fork for the file, and one for each step that fails.
#pragma once

#include <clang/Sema/Sema.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <sys/types.h>

namespace nexus::plugin {

inline constexpr char kIllFormedPath[] = "a template on the path does not compile for its arguments";

// The copy runs all code from the first step to the end of this object's life. That code must write no files.
class Trial {
 public:
  explicit Trial(clang::Sema& sema) : sema_(sema) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { end_copy(); }

  // Runs `step` and instantiates all that it uses, without warnings. If that would give an error, this does nothing and
  // returns false.
  bool run_if_well_formed(llvm::function_ref<void()> step);

 private:
  void start_copy();
  void end_copy();

  clang::Sema& sema_;
  pid_t copy_ = -1;  // 0 in the copy, and negative while there is none
  int pipe_ = -1;
};

void instantiate_what_is_used(clang::Sema& sema);

}  // namespace nexus::plugin
