// What the three formats share: the file, and each function's name in the format's own spelling.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "timeline/output.h"
#include "timeline/trace_writer.h"

namespace nexus::timeline {

class FormatWriter : public TraceWriter {
 public:
  explicit FormatWriter(const Destination& destination)
      : output_(destination.descriptor, destination.path, destination.is_shared) {}

  void set_origin(uint64_t boot_ns) final { origin_ns_ = boot_ns; }
  void define_function(uint32_t id, std::string_view name) final {
    if (id >= functions_.size()) functions_.resize(size_t{id} + 1);
    functions_[id] = Piece(spell_function(id, name));
    names_.resize(functions_.size());
    names_[id] = name;
  }
  void add_arguments(std::vector<Arguments> lists) final {
    arguments_ = std::move(lists);
    next_arguments_ = 0;
  }
  absl::Status flush() final { return output_.flush(); }
  absl::Status finish() final { return output_.finish(); }

 protected:
  [[nodiscard]] virtual std::string spell_function(uint32_t id, std::string_view name) const = 0;

  const Piece& spelling_of(uint32_t function) {
    if (function >= functions_.size() || functions_[function].size() == 0) [[unlikely]] {
      define_function(function, "[unknown]");
    }
    return functions_[function];
  }
  [[nodiscard]] std::string name_of(uint32_t function) const {
    return function < names_.size() ? names_[function] : "";
  }
  Arguments take_arguments() {
    return next_arguments_ < arguments_.size() ? std::move(arguments_[next_arguments_++]) : Arguments();
  }
  Output& output() { return output_; }
  [[nodiscard]] uint64_t origin_ns() const { return origin_ns_; }

 private:
  Output output_;
  uint64_t origin_ns_ = 0;
  std::vector<Piece> functions_;
  std::vector<std::string> names_;
  std::vector<Arguments> arguments_;
  size_t next_arguments_ = 0;
};

constexpr bool opens_slice(EventKind kind) { return kind == EventKind::Enter || kind == EventKind::Resume; }

std::unique_ptr<TraceWriter> make_text_writer(const Destination& destination);
std::unique_ptr<TraceWriter> make_json_writer(const Destination& destination);
std::unique_ptr<TraceWriter> make_perfetto_writer(const Destination& destination);

}  // namespace nexus::timeline
