#include "collector/unwind/instructions.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace nexus::collector {
namespace {

bool take(std::span<const uint8_t>& code, std::initializer_list<uint8_t> bytes) {
  if (code.size() < bytes.size() || !std::ranges::equal(code.first(bytes.size()), bytes)) return false;
  code = code.subspan(bytes.size());
  return true;
}

int32_t read_int32(const uint8_t* bytes) {
  int32_t value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace

std::optional<uint64_t> fixed_frame_size(const Frame& start) {
  if (start.binary->machine != EM_X86_64) return std::nullopt;
  std::array<uint8_t, 512> buffer{};
  std::span<const uint8_t> code = start.binary->read_at(start.address, buffer);
  // push rbp; mov rbp, rsp. Shrink-wrapping may put other code first.
  while (!take(code, {0x55, 0x48, 0x89, 0xe5})) {
    if (code.empty()) return std::nullopt;
    code = code.subspan(1);
  }
  uint64_t size = 0;
  // Pushes of r15 to r12, of rbx, and of rax, which only makes room.
  while (take(code, {0x41, 0x57}) || take(code, {0x41, 0x56}) || take(code, {0x41, 0x55}) ||
         take(code, {0x41, 0x54}) || take(code, {0x53}) || take(code, {0x50})) {
    size += 8;
  }
  // sub rsp, with a short or a long constant
  if (code.size() >= 7 && take(code, {0x48, 0x83, 0xec})) return size + code[0];
  if (code.size() >= 7 && take(code, {0x48, 0x81, 0xec}))
    return size + static_cast<uint32_t>(read_int32(code.data()));
  return size;
}

std::optional<Frame> direct_call_target(const Frame& call) {
  std::array<uint8_t, 5> bytes{};
  const uint64_t next = call.address + 1;
  if (call.binary == nullptr || call.binary->read_at(next - bytes.size(), bytes).size() != bytes.size()) {
    return std::nullopt;
  }
  const int32_t word = read_int32(&bytes[1]);
  if (call.binary->machine == EM_X86_64) {
    if (bytes[0] != 0xe8) return std::nullopt;
    return Frame{call.binary, next + static_cast<uint64_t>(word)};
  }
  constexpr uint32_t kBranchWithLink = 0x25;
  if (static_cast<uint32_t>(word) >> 26 != kBranchWithLink) return std::nullopt;
  const int32_t distance = static_cast<int32_t>(static_cast<uint32_t>(word) << 6) >> 4;
  return Frame{call.binary, next - 4 + static_cast<uint64_t>(distance)};
}

}  // namespace nexus::collector
