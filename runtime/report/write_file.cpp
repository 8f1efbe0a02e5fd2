#include "report/write_file.h"

#include "profile/folded_writer.h"
#include "profile/gzip.h"
#include "profile/pprof_writer.h"
#include "profile/text.h"
#include "report/replace_file.h"

namespace nexus::report {
namespace {

absl::StatusOr<std::string> render(const profile::Profile& profile, Format format) {
  switch (format) {
    case Format::GzipPprof:
      return profile::gzip(profile::to_pprof(profile));
    case Format::Folded:
      return profile::to_folded(profile);
    case Format::Svg:
    case Format::Html:
      return absl::UnimplementedError("this build draws no flame graphs");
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

absl::Status write_file(const profile::Profile& profile, const std::string& path) {
  const absl::StatusOr<std::string> content = render(profile, format_of(path));
  if (content.ok()) return replace_file(path, *content);
  return {content.status().code(),
          profile::printable(path) + ": cannot write: " + std::string(content.status().message())};
}

}  // namespace nexus::report
