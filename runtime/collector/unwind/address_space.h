// Which file an address of the program belonged to when a sample was taken.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "collector/host.h"
#include "collector/symbols/frame.h"
#include "wire/record.h"

namespace nexus::collector {

struct Place {
  enum class Kind : uint8_t {
    Stable,     // no other file has been seen there, so its rules may be published
    Reused,     // the file is known, but published rules may be another file's
    Generated,  // executable memory without a file
    Unknown,    // in a library that went away unseen
    NotCode,
  };
  Kind kind;
  Frame frame;
};

class AddressSpace {
 public:
  // `maps` is the program's own descriptor of its map, for when the collector may not open that.
  AddressSpace(Host& host, base::Descriptor maps);

  Place find(uint64_t address, std::span<const wire::Fingerprint> fingerprints);
  [[nodiscard]] const Binary* main_binary() const { return main_binary_; }

 private:
  struct Range {
    uint64_t end;
    const Binary* binary;
    bool reused = false;
  };
  struct MappedFile {
    uint64_t start;
    uint64_t first_end;
    std::string id;
    std::string path;
    bool has_code;
  };

  // Returns false if it is too soon after the last time.
  void refresh();
  void add_file(const MappedFile& mapped);
  const Binary* open_binary(const MappedFile& mapped);
  const Binary* keep(std::unique_ptr<Binary> binary);
  const Binary* find_fingerprinted(uint64_t hash);
  Place place_in(const Binary& binary, uint64_t start, uint64_t address);
  Place find_without_fingerprint(uint64_t address);

  Host& host_;
  base::Descriptor maps_;
  uint64_t next_refresh_ns_ = 0;
  uint64_t refreshed_ns_ = 0;
  const Binary* main_binary_ = nullptr;
  std::vector<std::unique_ptr<Binary>> binaries_;
  absl::flat_hash_map<std::string, const Binary*> by_id_;
  absl::flat_hash_map<uint64_t, const Binary*> by_fingerprint_;  // null if two files share the fingerprint
  // All by start address.
  std::map<uint64_t, Range> lasting_;
  std::map<uint64_t, Range> loaded_;
  std::map<uint64_t, Range> generated_;
  std::map<uint64_t, Range> used_;  // where libraries have been seen in samples
};

}  // namespace nexus::collector
