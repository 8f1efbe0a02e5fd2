// Finds the functions that have label= or size=, and checks their paths.
#pragma once

#include <clang/Sema/Sema.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "point.h"
#include "source/path_reader.h"
#include "source/selection.h"
#include "source/trial.h"

namespace nexus::plugin {

// Notes that an attribute has such an argument. A precompiled header or a module keeps the note.
void note_labelled_attribute(clang::Sema& sema, clang::SourceLocation where);

// The function's points that have such an argument.
std::vector<Point> labelled_points(const clang::FunctionDecl& function, const Globs& globs);

// Visits every function that has a body, templates and their instances included. It does nothing unless some may have
// labels.
void for_each_definition_if_labelled(clang::Sema& sema, const Globs& globs,
                                     llvm::function_ref<void(const clang::FunctionDecl&)> visit);

// Says what is wrong with `argument`: an error at the attribute, or a warning where a glob has named the function
// exactly. A glob's function that lacks the start of the path is not at fault.
void report_wrong_path(const clang::FunctionDecl& function, const Point& point, const std::string& argument,
                       const std::string& cause, bool has_start);

// Makes a reader for each of the point's inputs, in their order. It reports the wrong ones and removes them from the
// point. Each reader's symbol is `prefix` and a number. A template is only checked, and gets none.
std::vector<PathReader> make_readers(clang::Sema& sema, const clang::FunctionDecl& function, Point& point,
                                     const std::string& prefix, Trial& trial);

// Reports the wrong paths of all attributes.
void check_labels(clang::Sema& sema);

}  // namespace nexus::plugin
