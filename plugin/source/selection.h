// Decides from attributes and globs which scopes a function gets.
#pragma once

#include <clang/AST/Decl.h>

#include <optional>
#include <string>
#include <vector>

#include "point.h"

namespace nexus::plugin {

struct Globs {
  std::vector<std::string> profile;
  std::vector<std::string> trace;
  std::vector<std::string> exclude;
  std::vector<std::string> profile_arguments{};  // the attribute's, for the functions that `profile` selects

  [[nodiscard]] bool can_select() const { return !profile.empty() || !trace.empty(); }
  // Takes options that are parted by spaces or commas.
  void add_options(llvm::StringRef list);
  // Once all globs and options are there. On failure `error` gets the cause.
  bool check_options(base::Message& error) const;
};

struct Decision {
  std::optional<Point> point;
  std::string reason;            // empty if nothing asked for the function
  bool refused_by_name = false;  // a glob without a wildcard asked for what cannot be done
};

bool is_nexus_header(llvm::StringRef path);

// Why globs pass over `function` although it could be instrumented, or null.
const char* reason_to_leave_out(const clang::FunctionDecl& function);

Decision decide(const clang::FunctionDecl& function, Kind kind, const Globs& globs);

}  // namespace nexus::plugin
