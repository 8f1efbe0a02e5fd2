#include "collector/listen/window.h"

#include "options/glob.h"
#include "options/spelling.h"

namespace nexus::collector {

// The scope around a whole program has no file, and is no function of the user's.
bool FunctionChoice::includes(const Function& function) {
  const auto [entry, is_new] = verdicts_.try_emplace(&function);
  if (is_new)
    entry->second = !function.file.empty() && (wants_all() || options::glob_matches(glob_, function.name));
  return entry->second;
}

const Scope* FunctionChoice::innermost(const Scopes& scopes) {
  for (const Scope& scope : scopes) {
    if (scope.relation != wire::Relation::Other && includes(*host_.functions.find(scope.function)))
      return &scope;
  }
  return nullptr;
}

std::optional<SampleKey> FunctionChoice::key_of(const Sample& sample, Part& part) {
  const Context& context = sample.context;
  const Scope* scope = innermost(context.scopes);
  if (scope == nullptr && !wants_all()) return std::nullopt;
  SampleKey key{stack_of(sample), nullptr,     wire::Relation::Other,
                sample.activity,  context.tid, context.thread};
  if (scope != nullptr) {
    key.function = part.copy_of(*host_.functions.find(scope->function));
    const bool is_carried = std::ranges::any_of(context.scopes, [&](const Scope& each) {
      return each.relation == wire::Relation::Carried && includes(*host_.functions.find(each.function));
    });
    key.relation = is_carried ? wire::Relation::Carried : scope->relation;
  }
  return key;
}

void FunctionChoice::check(Part& part) {
  if (wants_all()) return;
  options::NearestName nearest(glob_);
  for (const Function& function : host_.functions.profiled) {
    if (includes(function)) return;
    if (!function.file.empty()) nearest.offer(function.name);
  }
  part.outcome = Part::Outcome::NoMatch;
  part.cause = "function=" + glob_ + " matches no profiled function";
  if (!nearest.name().empty()) part.cause.append("; the nearest is '").append(nearest.name()).append("'");
}

}  // namespace nexus::collector
