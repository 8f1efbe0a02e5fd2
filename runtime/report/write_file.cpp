#include "report/write_file.h"

#include "base/strings.h"
#include "base/text.h"
#include "profile/folded_writer.h"
#include "profile/gzip.h"
#include "profile/pprof_writer.h"
#include "report/flame_svg.h"
#include "report/short_name.h"

namespace nexus::report {
namespace {

std::string title_of(const profile::Profile& profile, const std::string& path) {
  const bool has_program = !profile.mappings.empty() && !profile.mappings[0].file.empty();
  const std::string program(has_program ? base::file_name(profile.mappings[0].file) : "");
  if (profile.calls.size() != 1) return has_program ? program : std::string(base::file_name(path));
  return short_name(profile.calls[0].function) + (has_program ? " in " + program : "");
}

absl::StatusOr<std::string> render(const profile::Profile& profile, Format format, std::string_view title,
                                   const PageSource& source) {
  switch (format) {
    case Format::GzipPprof:
      return profile::gzip(profile::to_pprof(profile));
    case Format::Folded:
      return profile::to_folded(profile);
    case Format::Svg:
      return flame_svg(profile, title);
    case Format::Html:
      return flame_page(profile, title, source);
    case Format::Pprof:
      break;
  }
  return profile::to_pprof(profile);
}

}  // namespace

Format format_of(std::string_view path) {
  if (path.ends_with(".pb.gz") || path.ends_with(".pprof")) return Format::GzipPprof;
  if (path.ends_with(".folded")) return Format::Folded;
  if (path.ends_with(".svg")) return Format::Svg;
  if (path.ends_with(".html")) return Format::Html;
  return Format::Pprof;
}

absl::StatusOr<std::string> render(const profile::Profile& profile, Format format) {
  return render(profile, format, title_of(profile, "profile"), {});
}

absl::StatusOr<base::Content> content_for(const profile::Profile& profile, const std::string& path,
                                          std::string_view title, PageSource source) {
  std::vector<std::string> quoted;
  source.quoted = &quoted;
  absl::StatusOr<std::string> bytes =
      render(profile, format_of(path), title.empty() ? title_of(profile, path) : std::string(title), source);
  if (bytes.ok()) return base::Content{*std::move(bytes), std::move(quoted)};
  return absl::Status(bytes.status().code(),
                      base::printable(path) + ": cannot write: " + std::string(bytes.status().message()));
}

absl::Status write_file(const profile::Profile& profile, const std::string& path, std::string_view title,
                        const PageSource& source) {
  const absl::StatusOr<base::Content> content = content_for(profile, path, title, source);
  return content.ok() ? base::replace_file(path, *content) : content.status();
}

}  // namespace nexus::report
