// How much of a profile has no true, named stack. The line at exit, `top` and the page all ask here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

enum class Flaw : uint8_t {
  Unsampled,   // the stack has the frame [unsampled]
  Lost,        // the stack has the frame [lost]
  Incomplete,  // the stack has the frame [incomplete]
  Unnamed,     // the leaf has no function name, or one of the form library+0xOFFSET
};
constexpr std::array kFlaws = {Flaw::Unsampled, Flaw::Lost, Flaw::Incomplete, Flaw::Unnamed};

// "[unsampled]", "[lost]", "[incomplete]" or "unnamed".
std::string_view name_of(Flaw flaw);

// A user is told of flaws once they cover more than this part of a profile.
constexpr double kNotableFlawShare = 0.02;

// A comment that starts so tells of a part that is missing, and whose share nobody knows.
constexpr char kLacks[] = "it lacks ";

// Each share is a part of the profile's total, from 0 to 1.
struct Flaws {
  std::array<double, kFlaws.size()> shares =
      {};          // a stack that is both incomplete and unnamed counts in both
  double any = 0;  // such a stack counts once here

  [[nodiscard]] double share(Flaw flaw) const { return shares[static_cast<size_t>(flaw)]; }
  // The flaws to tell of, the largest first. It is empty unless `any` is above kNotableFlawShare, and leaves out
  // a flaw whose share would be printed as 0.0%.
  [[nodiscard]] std::vector<Flaw> notable() const;
};

// `type` is an index into Profile::sample_types. A negative value counts by its magnitude.
Flaws flaws_of(const Profile& profile, size_t type);

}  // namespace nexus::profile
