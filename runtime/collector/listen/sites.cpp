#include "collector/listen/sites.h"

#include <nexus/inline.h>

#include <algorithm>

#include "options/glob.h"
#include "wire/notes.h"
#include "wire/trace_event.h"

namespace nexus::collector {
namespace {

constexpr size_t kLongestName = 4096;
constexpr size_t kLargestNotes = size_t{16} << 20;

}  // namespace

Sites::Sites(Host& host, AddressSpace& addresses)
    : host_(host), addresses_(addresses), memory_(addresses.memory()) {
  host.memory.header().demand.writes_sites.store(static_cast<uint32_t>(memory_.is_writable()));
}

std::string Sites::read_name(uint64_t address, size_t longest) const {
  std::string name(std::min(longest, kLongestName), '\0');
  memory_.read(address, {reinterpret_cast<uint8_t*>(name.data()), name.size()});
  name.resize(std::min(name.find('\0'), name.size()));
  return name;
}

void Sites::read_met_sites() {
  const uint64_t latest = host_.memory.header().demand.latest_met_site.load();
  wire::MetSite met{};
  for (uint64_t address = latest; address != latest_met_ && met_.size() < wire::kMaxTracedFunctions &&
                                  memory_.read_all(address, std::span(&met, 1));
       address = met.earlier) {
    met_.push_back({met.site, read_name(met.name, met.name_size), met.is_lasting != 0});
  }
  latest_met_ = latest;
}

bool Sites::table_has(uint64_t start, uint64_t end, std::string_view glob, Kind kind) const {
  std::vector<nexus_inline_site> sites(
      std::min<uint64_t>((end - start) / sizeof(nexus_inline_site), wire::kMaxTracedFunctions));
  return memory_.read_all(start, std::span(sites)) &&
         std::ranges::any_of(sites, [&](const nexus_inline_site& each) {
           const nexus_site& site = each.site;
           const bool is_of_kind = kind == Kind::Trace
                                       ? site.default_file == nullptr
                                       : site.default_file != nullptr && site.state != NEXUS_SITE_DORMANT;
           return is_of_kind &&
                  options::glob_matches(glob, read_name(reinterpret_cast<uint64_t>(site.name), kLongestName));
         });
}

bool Sites::notes_have(uint64_t start, size_t size, std::string_view glob, Kind kind) const {
  std::string notes(std::min(size, kLargestNotes), '\0');
  if (!memory_.read_all(start, std::span(notes))) return false;
  bool is_found = false;
  wire::for_each_note_in(notes, NEXUS_NOTE_SITES, [&](const char* note, std::string_view description) {
    const auto [first, end] =
        wire::bounds_of_sites(start + static_cast<uint64_t>(note - notes.data()), description);
    is_found = is_found || (first < end && table_has(first, end, glob, kind));
  });
  return is_found;
}

bool Sites::may_have(std::string_view glob, Kind kind) {
  read_met_sites();
  const auto matches = [&](const Met& met) { return options::glob_matches(glob, met.name); };
  // The memory of a program that is not dumpable is hidden, and a trace may show points that no table can.
  bool is_found = kind == Kind::Trace && (!memory_.is_writable() || std::ranges::any_of(met_, matches));
  addresses_.for_each_module([&](uint64_t start, const Binary& binary) {
    for (const Elf64_Phdr& segment : binary.segments) {
      is_found = is_found ||
                 (segment.p_type == PT_NOTE &&
                  notes_have(start - binary.first_address + segment.p_vaddr, segment.p_memsz, glob, kind));
    }
  });
  return is_found;
}

void Sites::make_new(std::string_view glob) {
  if (glob.empty()) return;
  read_met_sites();
  for (const Met& met : met_) {
    if (met.is_lasting && options::glob_matches(glob, met.name)) memory_.write(met.site, NEXUS_SITE_NEW);
  }
}

}  // namespace nexus::collector
