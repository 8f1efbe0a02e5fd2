// What Nexus adds to Chrome's trace JSON, for its writer and its reader.
#pragma once

namespace nexus::timeline::json {

// A member of "otherData". Version 0.1 had none, and wrote a caller after its callees.
constexpr char kOrderKey[] = "order";
constexpr char kCallersFirst[] = "callers first";

}  // namespace nexus::timeline::json
