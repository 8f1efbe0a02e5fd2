#include "profile/proto_fields.h"

#include <google/protobuf/io/coded_stream.h>

#include <utility>

namespace nexus::profile {
namespace {

constexpr uint32_t kVarint = 0;
constexpr uint32_t kFixed64 = 1;
constexpr uint32_t kDelimited = 2;
constexpr uint32_t kFixed32 = 5;
constexpr size_t kLongestVarint = 10;

}  // namespace

bool ProtoFields::next() {
  if (rest_.empty()) return false;
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(&rest_.front()),
                                            static_cast<int>(rest_.size()));
  const End bad_varint = rest_.size() <= kLongestVarint ? End::Cut : End::Malformed;
  uint32_t tag = 0;
  if (!in.ReadVarint32(&tag)) return stop(bad_varint);
  number_ = static_cast<int>(tag >> 3);
  const uint32_t type = tag & 7;
  delimited_ = type == kDelimited;
  fixed_ = type == kFixed64 || type == kFixed32;
  if (number_ == 0 || (type != kVarint && !delimited_ && !fixed_)) return stop(End::Malformed);

  uint64_t size = type == kFixed64 ? 8 : 4;
  if (!fixed_ && !in.ReadVarint64(&size)) return stop(bad_varint);
  varint_ = type == kVarint ? std::exchange(size, 0) : 0;
  const auto start = static_cast<size_t>(in.CurrentPosition());
  if (size > rest_.size() - start) return stop(End::Cut);
  payload_ = rest_.substr(start, size);
  encoded_ = rest_.substr(0, start + size);
  rest_.remove_prefix(encoded_.size());
  return true;
}

}  // namespace nexus::profile
