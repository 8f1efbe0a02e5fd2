// Protobuf fields written straight into a buffer. A message object per event would be too slow.
#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace nexus::timeline {

constexpr size_t kLongestField = 15;

inline char* put_varint(char* at, uint64_t value) {
  using google::protobuf::io::CodedOutputStream;
  return reinterpret_cast<char*>(
      CodedOutputStream::WriteVarint64ToArray(value, reinterpret_cast<uint8_t*>(at)));
}

inline char* put_number(char* at, int field, uint64_t value) {
  return put_varint(put_varint(at, static_cast<uint64_t>(field) << 3), value);
}

// Writes the tag and the size that precede a string or a message.
inline char* put_header(char* at, int field, size_t size) {
  return put_varint(put_varint(at, (static_cast<uint64_t>(field) << 3) | 2), size);
}

// Closes a message of under 128 bytes that was opened with a size of 0 and begins at `start`.
inline char* close_short_message(char* start, char* end) {
  start[-1] = static_cast<char>(end - start);
  return end;
}

// These give a field as a string, for the packets that are rare. Fields joined together are a message.
inline std::string number_field(int field, uint64_t value) {
  char buffer[kLongestField];
  return {buffer, put_number(buffer, field, value)};
}

inline std::string fixed64_field(int field, uint64_t value) {
  using google::protobuf::io::CodedOutputStream;
  char buffer[kLongestField];
  char* const at = put_varint(buffer, (static_cast<uint64_t>(field) << 3) | 1);
  CodedOutputStream::WriteLittleEndian64ToArray(value, reinterpret_cast<uint8_t*>(at));
  return {buffer, at + sizeof value};
}

inline std::string bytes_field(int field, std::string_view bytes) {
  char buffer[kLongestField];
  return std::string(buffer, put_header(buffer, field, bytes.size())).append(bytes);
}

}  // namespace nexus::timeline
