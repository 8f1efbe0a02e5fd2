#include "collector/unwind/step.h"

namespace nexus::collector {

std::optional<wire::Rule> Step::as_rule() const {
  using Return = wire::Rule::Return;
  if (kind == Kind::Outermost) return wire::Rule{false, 0, 0, Return::None};
  const auto in_words = [](int64_t bytes, uint32_t most) {
    return bytes >= 0 && bytes % 8 == 0 && bytes / 8 <= most;
  };
  const bool fp_is_saved = fp.origin == Origin::Base && fp.offset != 0;
  if (kind != Kind::Steps || offset_of_stored_base || is_signal_frame ||
      !in_words(base.offset, wire::Rule::kMaxBaseWords) ||
      (fp_is_saved ? !in_words(-fp.offset, wire::Rule::kMaxSavedFpWords) : fp.origin != Origin::Register)) {
    return std::nullopt;
  }
  wire::Rule rule{base.origin == Origin::Fp, static_cast<uint32_t>(base.offset / 8),
                  static_cast<uint32_t>(-fp.offset / 8), Return::InLinkRegister};
  if (return_address == Saved{Origin::Base, -8}) {
    rule.return_address = Return::BelowBase;
  } else if (fp_is_saved && return_address == Saved{Origin::Base, fp.offset + 8}) {
    rule.return_address = Return::AboveSavedFp;
  } else if (return_address.origin != Origin::Register) {
    return std::nullopt;
  }
  return rule;
}

}  // namespace nexus::collector
