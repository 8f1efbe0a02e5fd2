// The user, groups and capabilities that the collector acts with. Linux keeps them for each thread, so one thread can act
// for a process with fewer rights while another works for its parent.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace nexus::collector {

struct Ids {
  uint32_t real, effective, saved;

  bool operator==(const Ids&) const = default;
  [[nodiscard]] bool has(uint32_t id) const { return id == real || id == effective || id == saved; }
  [[nodiscard]] bool has_all(const Ids& other) const {
    return has(other.real) && has(other.effective) && has(other.saved);
  }
};

struct Rights {
  Ids user{}, group{};
  uint32_t file_user = 0, file_group = 0;
  std::vector<gid_t> groups;
  uint64_t permitted = 0, effective = 0, inheritable = 0, bounding = 0;

  // Reads the text of /proc/PID/status.
  static std::optional<Rights> parse(std::string_view status);
  bool operator==(const Rights&) const = default;
  // Whether a thread with these can take on the others.
  [[nodiscard]] bool covers(const Rights& other) const;
  [[nodiscard]] bool can_be_given_up() const;
};

// The most that any thread of the collector has.
const Rights& own_rights();
// All threads give up for good what a process with `rights` could not get back. So does `nexus-parent`.
void limit_own_rights(const Rights& rights);

// While one exists, the calling thread reaches files as a process with `rights` does.
class ActingAs {
 public:
  explicit ActingAs(const Rights& rights);
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;
  ~ActingAs();

  // False if the collector cannot take them on, and has rights of its own that they lack.
  explicit operator bool() const { return succeeded_; }

 private:
  const Rights* changed_to_ = nullptr;
  bool succeeded_ = true;
};

}  // namespace nexus::collector
