#include "collector/unwind/instructions.h"

#include <llvm/Support/Endian.h>

#include <algorithm>
#include <array>

#include "collector/unwind/decoder.h"

namespace nexus::collector {
namespace {

bool take(std::span<const uint8_t>& code, std::initializer_list<uint8_t> bytes) {
  if (code.size() < bytes.size() || !std::ranges::equal(code.first(bytes.size()), bytes)) return false;
  code = code.subspan(bytes.size());
  return true;
}

using llvm::support::endian::read32le;

// The length of a call through a register or through memory, from the two bytes after its opcode.
size_t indirect_call_length(uint8_t mode, uint8_t index) {
  const int form = mode >> 6;
  const bool has_index = form != 3 && (mode & 7) == 4;
  const bool has_long_offset = form == 2 || (form == 0 && ((has_index ? index : mode) & 7) == 5);
  return 2 + (has_index ? 1 : 0) + (form == 1 ? 1 : 0) + (has_long_offset ? 4 : 0);
}

}  // namespace

bool ends_with_call(const Surroundings& code, uint16_t machine) {
  const std::array<uint8_t, 8>& bytes = code.before;
  if (machine == EM_AARCH64)
    return decode_aarch64(std::span(bytes).last(4), 0).value_or(Instruction{}).flow ==
           Instruction::Flow::Call;
  for (size_t at = 0; at + 2 <= bytes.size(); ++at) {
    const bool is_indirect_call = bytes[at] == 0xff && (bytes[at + 1] >> 3 & 7) == 2;
    if (is_indirect_call && indirect_call_length(bytes[at + 1], bytes[(at + 2) % 8]) == bytes.size() - at)
      return true;
  }
  return bytes[3] == 0xe8;
}

bool ends_with_system_call(const Surroundings& code, uint16_t machine) {
  const std::span<const uint8_t> bytes = code.before;
  std::span last = bytes.last(machine == EM_AARCH64 ? 4 : 2);
  return machine == EM_AARCH64 ? take(last, {0x01, 0x00, 0x00, 0xd4}) : take(last, {0x0f, 0x05});
}

// The code asks for rt_sigreturn, and the offsets are those of the kernel's signal frame.
std::optional<Step> step_of_signal_return(const Surroundings& code, uint16_t machine) {
  const auto saved_at = [](int64_t sp, int64_t fp, int64_t pc) {
    constexpr Step::Origin kSp = Step::Origin::Sp;
    return Step{Step::Kind::Steps, {kSp, sp}, 0, {kSp, fp}, {kSp, pc}, true};
  };
  std::span<const uint8_t> bytes = code.after;
  if (machine == EM_AARCH64 && take(bytes, {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4}))
    return saved_at(560, 544, 568);
  if (machine == EM_X86_64 && (take(bytes, {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05}) ||
                               take(bytes, {0xb8, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05}))) {
    return saved_at(160, 120, 168);
  }
  return std::nullopt;
}

std::optional<bool> last_prologue_sets_fp(std::span<const uint8_t> code, uint16_t machine) {
  for (size_t at = code.size(); at-- > 0;) {
    std::span<const uint8_t> rest = code.subspan(at);
    if (machine == EM_AARCH64 && at % 4 == 0 && take(rest, {0xfd, 0x03, 0x00, 0x91}))
      return true;  // mov x29, sp
    // After push rbp comes mov rbp, rsp in either encoding, or sub rsp.
    if (machine != EM_X86_64 || !take(rest, {0x55, 0x48})) continue;
    if (take(rest, {0x89, 0xe5}) || take(rest, {0x8b, 0xec})) return true;
    if (take(rest, {0x83, 0xec}) || take(rest, {0x81, 0xec})) return false;
  }
  return std::nullopt;
}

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
  if (code.size() >= 7 && take(code, {0x48, 0x81, 0xec})) return size + read32le(code.data());
  return size;
}

std::optional<Frame> direct_call_target(const Frame& call) {
  std::array<uint8_t, 5> bytes{};
  const uint64_t next = call.address + 1;
  if (call.binary == nullptr || call.binary->read_at(next - bytes.size(), bytes).size() != bytes.size()) {
    return std::nullopt;
  }
  const auto word = static_cast<int32_t>(read32le(&bytes[1]));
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
