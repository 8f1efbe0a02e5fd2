// Just enough to write JSON. Values are passed as JSON text.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "report/escape.h"

namespace nexus::report {

template <typename Range, typename ToJson>
std::string json_array(const Range& items, const ToJson& to_json) {
  std::string text = "[";
  for (const auto& item : items) {
    if (text.size() > 1) text += ',';
    text += to_json(item);
  }
  text += ']';
  return text;
}

class JsonObject {
 public:
  JsonObject& json(std::string_view key, std::string_view value) {
    text_.append(text_.empty() ? "\"" : ",\"").append(key).append("\":").append(value);
    return *this;
  }
  JsonObject& text(std::string_view key, std::string_view value) { return json(key, json_string(value)); }
  JsonObject& number(std::string_view key, std::integral auto value) {
    return json(key, std::to_string(value));
  }
  [[nodiscard]] std::string finish() const { return '{' + text_ + '}'; }

 private:
  std::string text_;
};

}  // namespace nexus::report
