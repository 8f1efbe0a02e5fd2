#include "cli/rows.h"

#include "base/strings.h"

namespace nexus::cli {

Option rows_option(std::optional<std::string>& rows, const std::string& by_default) {
  return {"-n,--rows", "N", "Show N functions (default " + by_default + "; 0 shows all)", &rows};
}

absl::StatusOr<size_t> parse_rows(const std::optional<std::string>& rows, size_t otherwise) {
  if (!rows) return otherwise;
  if (const std::optional<uint64_t> number = base::parse_unsigned(*rows)) return *number;
  return absl::InvalidArgumentError("--rows: expected a whole number, not '" + *rows + "'");
}

}  // namespace nexus::cli
