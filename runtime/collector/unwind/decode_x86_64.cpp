// LLVM's disassembler knows every encoding. Its C interface is the one that stays the same between versions, and
// that gives text in AT&T syntax, where the destination is the last operand.
#include <absl/strings/numbers.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <cstring>
#include <string_view>

#include "base/text.h"
#include "collector/unwind/decoder.h"

namespace nexus::collector {
namespace {

struct Assembly {
  std::string_view mnemonic;
  std::string_view source;  // empty unless there are several operands
  std::string_view destination;
};

LLVMDisasmContextRef make_disassembler() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  return LLVMCreateDisasm("x86_64-linux-gnu", nullptr, 0, nullptr, nullptr);
}

Assembly split_assembly(std::string_view text) {
  text = text.substr(0, text.find('#'));
  Assembly parts;
  do {
    text = base::trim(text);
    parts.mnemonic = text.substr(0, text.find_first_of(" \t"));
    text.remove_prefix(parts.mnemonic.size());
  } while (parts.mnemonic.starts_with("rep") || parts.mnemonic == "notrack" || parts.mnemonic == "lock");
  text = base::trim(text);
  // A comma within an address has no space after it.
  const size_t comma = text.rfind(", ");
  parts.destination = comma == std::string_view::npos ? text : text.substr(comma + 2);
  if (comma != std::string_view::npos) parts.source = text.substr(0, comma);
  return parts;
}

Register whole_register(std::string_view operand) {
  return operand == "%rsp" ? Register::Sp : operand == "%rbp" ? Register::Fp : Register::Other;
}

Register register_of_any_width(std::string_view operand) {
  if (operand == "%esp" || operand == "%sp" || operand == "%spl") return Register::Sp;
  if (operand == "%ebp" || operand == "%bp" || operand == "%bpl") return Register::Fp;
  return whole_register(operand);
}

std::optional<int64_t> number_in(std::string_view text) {
  int64_t number = 0;
  return text.empty() || absl::SimpleAtoi({text.data(), text.size()}, &number) ? std::optional(number)
                                                                               : std::nullopt;
}

// Unless `operand` is a constant distance from one of the two registers, the effect's base is Other.
Effect at_address(Effect::Kind kind, Register subject, std::string_view operand) {
  const size_t open = operand.find('(');
  const std::optional<int64_t> offset = number_in(operand.substr(0, open));
  if (open == std::string_view::npos || !offset) return {kind, subject, Register::Other, 0};
  return {kind, subject, whole_register(operand.substr(open + 1, operand.size() - open - 2)), *offset};
}

Effect overwrite(Register subject) { return {Effect::Kind::Copy, subject, Register::Other, 0}; }
Effect move_sp(int64_t bytes) { return {Effect::Kind::Copy, Register::Sp, Register::Sp, bytes}; }

void add_pop(Instruction& instruction, Register subject) {
  instruction.effects.push_back({Effect::Kind::Load, subject, Register::Sp, 0});
  if (subject != Register::Sp) instruction.effects.push_back(move_sp(8));
}

// The effect of an instruction whose destination is the stack pointer or the frame pointer.
Effect assignment(const Assembly& parts, Register subject) {
  if (whole_register(parts.destination) != subject) return overwrite(subject);
  if (parts.mnemonic == "leaq") return at_address(Effect::Kind::Copy, subject, parts.source);
  if (parts.mnemonic == "movq" && parts.source.starts_with('%'))
    return {Effect::Kind::Copy, subject, whole_register(parts.source), 0};
  if (parts.mnemonic == "movq") return at_address(Effect::Kind::Load, subject, parts.source);
  const auto constant = parts.source.starts_with('$') ? number_in(parts.source.substr(1)) : std::nullopt;
  if (constant && parts.mnemonic == "addq") return {Effect::Kind::Copy, subject, subject, *constant};
  if (constant && parts.mnemonic == "subq") return {Effect::Kind::Copy, subject, subject, -*constant};
  return overwrite(subject);
}

void add_effects(Instruction& instruction, const Assembly& parts) {
  const std::string_view name = parts.mnemonic;
  const Register destination = register_of_any_width(parts.destination);
  const Register source = register_of_any_width(parts.source);
  if (name == "pushq" || name == "pushfq") {
    instruction.effects = {{Effect::Kind::Store, destination, Register::Sp, -8}, move_sp(-8)};
  } else if (name == "popq" || name == "popfq") {
    add_pop(instruction, destination);
  } else if (name == "leave") {
    instruction.effects = {{Effect::Kind::Copy, Register::Sp, Register::Fp, 0}};
    add_pop(instruction, Register::Fp);
  } else if (name == "enter" || (name.starts_with("xchg") && source != Register::Other)) {
    instruction.effects = {overwrite(name == "enter" ? Register::Sp : source), overwrite(destination)};
  } else if (name == "movq" && parts.destination.ends_with(')')) {
    instruction.effects = {at_address(Effect::Kind::Store, source, parts.destination)};
  } else if (destination != Register::Other && !name.starts_with("cmp") && !name.starts_with("test")) {
    instruction.effects = {assignment(parts, destination)};
  }
}

// The distance of a direct jump is its last byte or its last four.
uint64_t jump_target(std::span<const uint8_t> bytes, uint64_t address) {
  int32_t distance = static_cast<int8_t>(bytes.back());  // NOLINT(bugprone-signed-char-misuse): it is signed
  if (bytes.size() > 4) std::memcpy(&distance, bytes.last(4).data(), 4);
  return address + bytes.size() + static_cast<uint64_t>(distance);
}

}  // namespace

std::optional<Instruction> decode_x86_64(std::span<const uint8_t> code, uint64_t address) {
  using Flow = Instruction::Flow;
  thread_local LLVMDisasmContextRef disassembler = make_disassembler();
  char text[160];
  Instruction instruction{LLVMDisasmInstruction(disassembler, const_cast<uint8_t*>(code.data()), code.size(),
                                                address, text, sizeof text)};
  if (instruction.size == 0) return std::nullopt;
  const Assembly parts = split_assembly(text);
  const std::string_view name = parts.mnemonic;
  if (name == "retq" || (name == "jmpq" && parts.destination.ends_with("(%rip)"))) {
    instruction.flow = Flow::Return;
    add_pop(instruction, Register::Link);
  } else if (name.starts_with("call")) {
    instruction.flow = Flow::Call;
  } else if (name.starts_with('j') || name.starts_with("loop")) {
    const bool is_computed = parts.destination.starts_with('*');
    instruction.flow = is_computed ? Flow::ComputedJump : name.starts_with("jmp") ? Flow::Jump : Flow::Branch;
    instruction.target = jump_target(code.first(instruction.size), address);
  } else if (name == "int3" || name == "hlt" || name.starts_with("ud")) {
    instruction.flow = Flow::Trap;
  } else if (name.starts_with("nop") || name == "endbr64") {
    instruction.flow = Flow::Padding;
  } else {
    add_effects(instruction, parts);
  }
  return instruction;
}

}  // namespace nexus::collector
