// Which samples a recording wants, and the key under which each is added up.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "collector/process/functions.h"
#include "collector/recording/sums.h"
#include "collector/samples/sample.h"

namespace nexus::collector {

struct Wake;

// All that tells one row of a recording from another. Only Selection::choose makes one.
struct RowKey {
  SharedStack stack;
  Labels labels;  // `function` and `call` are numbers until a snapshot is taken
  Activity activity;
  const Function* inside;  // the innermost wanted function that the thread itself is in, or null
  Contention contention;
  std::shared_ptr<const Wake> wake{};  // the wait that the stack ends in, until it is divided

  bool operator==(const RowKey&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const RowKey& key) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), key.stack, key.labels, key.activity, key.contention, key.wake);
  }
};

// The calls with slower_than that a sample was taken in, the innermost first.
using CallIds = absl::InlinedVector<CallId, 2>;

class Selection {
 public:
  enum class Kind : uint8_t {
    Functions,  // what the functions of a file ask for
    Time,       // the time of all threads
    Memory,     // the allocations of all threads
    // The same, or without options.memory those inside functions with `memory`. It has a pair of the labels `function` and
    // `scope` for each open call, so that a function can be chosen later.
    MemoryByCalls,
  };

  // `options` has the rate and what else is wanted of all threads. With a `glob`, only the calls of the matching functions are.
  explicit Selection(Kind kind = Kind::Functions, const wire::FunctionInfo& options = {},
                     std::string glob = {})
      : kind_(kind), options_(options), glob_(std::move(glob)) {}

  [[nodiscard]] bool is_of_process() const { return kind_ != Kind::Functions; }
  // A file gets each of its own functions, and any other selection every function.
  void admit(const Function& function);
  [[nodiscard]] const std::vector<const Function*>& functions() const { return functions_; }
  // Of a file, all that any of its functions asks for.
  [[nodiscard]] const wire::FunctionInfo& options() const { return options_; }
  [[nodiscard]] std::vector<ValueType> types() const;

  struct Choice {
    RowKey key;
    CallIds awaited;  // if there are any, the sample is wanted only once one of them is known to be slow
  };
  [[nodiscard]] std::optional<Choice> choose(const Sample& sample, const Functions& all) const;
  // The row that a sample has if it turns out to lie in a slow call of another thread, whose function then replaces the
  // first label's. There is none unless a function has threads=all beside slower_than.
  [[nodiscard]] std::optional<RowKey> choose_as_other(const Sample& sample, const Functions& all) const;

 private:
  [[nodiscard]] bool covers(const Sample& sample, const Functions& all) const;
  [[nodiscard]] bool follows(const Scope& scope, const Function& function, Activity activity) const;
  [[nodiscard]] RowKey key_without_labels(const Sample& sample) const;
  void add_labels_of_thread(const Sample& sample, Labels& labels) const;

  Kind kind_;
  wire::FunctionInfo options_;
  std::string glob_;
  std::vector<const Function*> functions_;
  absl::flat_hash_set<uint32_t> indices_;
};

}  // namespace nexus::collector
