// What a profile holds of a program that counts its work.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

constexpr std::string_view kWork = "work";
inline ValueType work_type() { return {std::string(kWork), "count"}; }

// Gives the sample the label of running time in code that does not count. Its text is the name of the file that holds the code.
// A set that is added may equal an earlier one.
class UncountedLabels {
 public:
  explicit UncountedLabels(std::vector<std::vector<Label>>& sets) : sets_(sets) {}
  void add(Sample& sample, std::string_view file);

 private:
  std::vector<std::vector<Label>>& sets_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> known_;
};

struct Uncounted {
  double share = 0;                                   // of the program's CPU time
  std::vector<std::pair<std::string, double>> files;  // their shares, the largest first
};
// Absent unless the profile has work and some CPU time. The time in which Nexus takes the stacks of work is left out.
std::optional<Uncounted> uncounted_of(const Profile& profile);

// Lets the profile of a process that counts nothing be added to one of a process that does.
void add_work_type(Profile& profile);

}  // namespace nexus::profile
