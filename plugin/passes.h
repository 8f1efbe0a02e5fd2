#pragma once

#include <clang/Basic/CodeGenOptions.h>
#include <clang/Basic/Diagnostic.h>

#include <memory>

#include "arguments.h"
#include "label_readers.h"

namespace nexus::plugin {

// Makes the compiler instrument the module that it generates, before it optimizes it.
void add_passes(clang::CodeGenOptions& codegen, const Arguments& arguments,
                std::shared_ptr<const LabelReaders> readers, clang::DiagnosticsEngine& diagnostics);

}  // namespace nexus::plugin
