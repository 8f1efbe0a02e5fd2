#pragma once

#include <clang/Basic/Diagnostic.h>
#include <llvm/ADT/Twine.h>

namespace nexus::plugin {

// The text is an argument of the diagnostic, so a percent sign in it stays one.
inline void report(clang::DiagnosticsEngine& diagnostics, clang::DiagnosticsEngine::Level level,
                   clang::SourceLocation where, const llvm::Twine& text) {
  diagnostics.Report(where, diagnostics.getCustomDiagID(level, "%0")) << text.str();
}

inline void report_error(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation where,
                         const llvm::Twine& text) {
  report(diagnostics, clang::DiagnosticsEngine::Error, where, text);
}

inline void report_warning(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation where,
                           const llvm::Twine& text) {
  report(diagnostics, clang::DiagnosticsEngine::Warning, where, text);
}

}  // namespace nexus::plugin
