// Says for the probes and collectors of a run what they have to say, and each thing once; see wire/run_messages.h.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/system.h"
#include "profile/profile.h"

namespace nexus::cli {

class RunMessages {
 public:
  explicit RunMessages(const std::string& folder);

  // Prints the lines that have come. Notes on a part of the profile are kept back.
  void relay();
  [[nodiscard]] bool has_notes() const { return !notes_.empty() || !causes_.empty(); }
  // Prints those notes. A flaw is told with its share of the whole, and with the cause of most of it.
  void say_notes_on(const profile::Profile& whole);

 private:
  void take(std::string_view line);
  void keep_note(double total, std::string_view text);
  void say_flaws(const profile::Profile& whole, size_t type, const std::string& subject);

  base::Descriptor fifo_;
  std::string unfinished_;
  std::set<std::string, std::less<>> said_;
  std::vector<std::string> notes_;
  std::map<std::string, std::map<std::string, double>>
      causes_;  // how much each explains, by "% is [lost]" and the like
};

}  // namespace nexus::cli
