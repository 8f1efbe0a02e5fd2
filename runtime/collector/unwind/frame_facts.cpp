#include "collector/unwind/frame_facts.h"

#include "collector/unwind/code_walk.h"

namespace nexus::collector {
namespace {

constexpr size_t kMostCachedFrames = size_t{1} << 18;
// How many instructions are followed in search of a return. An answer for a file holds for good.
constexpr size_t kBudgetInFiles = 20'000;
constexpr size_t kBudgetInGeneratedCode = 8'000;
constexpr uint64_t kLargestGeneratedFunction = uint64_t{128} << 10;

FrameFacts::Arrival arrival_without_call(UnwindTable& table, uint64_t address) {
  using Arrival = FrameFacts::Arrival;
  const std::optional<Step> listed = table.step_at(address);
  if (!listed || listed->kind == Step::Kind::Outermost) return Arrival::Trampoline;
  return table.functions().start_of(address) == address ? Arrival::FunctionStart : Arrival::Nowhere;
}

}  // namespace

UnwindTable& FrameFactsCache::table_of(const Binary& binary) {
  std::unique_ptr<UnwindTable>& table = files_.tables_[&binary];
  if (table == nullptr) table = std::make_unique<UnwindTable>(binary);
  return *table;
}

std::span<uint8_t> FrameFactsCache::read(const Binary* binary, uint64_t address,
                                         std::span<uint8_t> buffer) const {
  return binary != nullptr ? binary->read_at(address, buffer) : memory_.read(address, buffer);
}

// Absent if the code cannot be read at all.
std::optional<Surroundings> FrameFactsCache::surroundings_of(const Frame& frame) const {
  Surroundings code;
  const uint64_t key = frame.address + 1;
  std::array<uint8_t, sizeof code.before + sizeof code.after> bytes{};
  // The frame may lie in the first bytes of its mapping.
  for (size_t missing = 0; missing < code.before.size(); ++missing) {
    const auto rest = std::span(bytes).subspan(missing);
    if (read(frame.binary, key - code.before.size() + missing, rest).empty()) continue;
    std::ranges::copy(std::span(bytes).first(code.before.size()), code.before.begin());
    std::ranges::copy(std::span(bytes).last(code.after.size()), code.after.begin());
    return code;
  }
  return std::nullopt;
}

bool FrameFactsCache::may_return_to(const Frame& frame) const {
  if (frame.binary == nullptr) return true;
  const std::optional<Surroundings> code = surroundings_of(frame);
  return !code || ends_with_call(*code, machine_);
}

FrameFacts FrameFactsCache::work_out(const Frame& frame, Pause pause, const Surroundings& code) {
  using Arrival = FrameFacts::Arrival;
  const uint64_t key = frame.address + 1;
  UnwindTable* table = frame.binary != nullptr ? &table_of(*frame.binary) : nullptr;
  const std::optional<Step> listed = table != nullptr ? table->step_at(frame.address) : std::nullopt;
  const bool follows_call = pause == Pause::Call && ends_with_call(code, machine_);
  Arrival arrival = Arrival::AfterCall;
  if (pause == Pause::Call && !follows_call) {
    if (const std::optional<Step> step = step_of_signal_return(code, machine_)) return {*step};
    if (listed && listed->is_signal_frame) return {*listed, arrival, true};
    // Virtual machines push return addresses by hand, so generated code needs no call.
    if (table != nullptr) arrival = arrival_without_call(*table, key);
    if (arrival != Arrival::AfterCall && table->step_at(key))
      return {{.kind = Step::Kind::Outermost}, arrival};
  } else if (listed && listed->kind != Step::Kind::Unknown && listed->kind != Step::Kind::FromRegister) {
    return {*listed, arrival, true};
  }
  const bool is_past_instruction =
      pause == Pause::Call || (pause == Pause::Kernel && ends_with_system_call(code, machine_));
  const Code source{machine_, frame.binary == nullptr, [&](uint64_t address, std::span<uint8_t> buffer) {
                      return read(frame.binary, address, buffer);
                    }};
  const Step followed =
      step_by_following(source, is_past_instruction ? key : frame.address, pause == Pause::Call,
                        frame.binary != nullptr ? kBudgetInFiles : kBudgetInGeneratedCode);
  // A step that needs another register comes last, since that register is not always known.
  if (followed.kind != Step::Kind::Steps && arrival == Arrival::AfterCall && listed &&
      listed->kind == Step::Kind::FromRegister)
    return {*listed, arrival, true};
  return {followed, arrival};
}

bool FrameFactsCache::follows_fp_prologue(uint64_t address) const {
  std::array<uint8_t, 4096> page{};
  for (uint64_t end = address; address - end < kLargestGeneratedFunction;) {
    const uint64_t start = (end - 1) / page.size() * page.size();
    const std::span<const uint8_t> code = memory_.read(start, std::span(page).first(end - start));
    if (code.empty()) break;
    if (const std::optional<bool> sets_fp = last_prologue_sets_fp(code, machine_)) return *sets_fp;
    end = start;
  }
  return false;
}

// Generated code may be replaced at any time, so an answer holds only while the code around it is the same.
FrameFacts FrameFactsCache::of_generated(const Frame& frame, Pause pause) {
  const std::optional<Surroundings> code = surroundings_of(frame);
  const auto known = generated_.find({frame.address, pause});
  if (known != generated_.end() && code.value_or(known->second.code) == known->second.code)
    return known->second.facts;
  if (!code) return {{.kind = Step::Kind::Unknown}};
  if (generated_.size() >= kMostCachedFrames) generated_.clear();
  FrameFacts facts = work_out(frame, pause, *code);
  facts.seems_to_keep_fp = facts.step.kind != Step::Kind::Steps && follows_fp_prologue(frame.address);
  generated_[{frame.address, pause}] = {*code, facts};
  return facts;
}

FrameFacts FrameFactsCache::of(const Frame& frame, Pause pause) {
  if (frame.binary == nullptr) return of_generated(frame, pause);
  const std::scoped_lock lock(files_.mutex_);
  if (files_.facts_.size() >= kMostCachedFrames) {
    files_.facts_.clear();
    files_.distinct_.clear();
  }
  const FrameFacts*& known = files_.facts_[{frame, pause}];
  if (known == nullptr) {
    const FrameFacts facts = work_out(frame, pause, surroundings_of(frame).value_or(Surroundings{}));
    known = &*files_.distinct_.insert(facts).first;
  }
  return *known;
}

std::optional<uint64_t> FrameFactsCache::function_start(const Frame& frame) {
  const std::scoped_lock lock(files_.mutex_);
  return frame.binary != nullptr ? table_of(*frame.binary).functions().start_of(frame.address) : std::nullopt;
}

std::optional<Step::Saved> FrameFactsCache::place_of_register(const Frame& frame, unsigned number) {
  if (frame.binary == nullptr) return std::nullopt;
  const std::scoped_lock lock(files_.mutex_);
  return table_of(*frame.binary).place_of_register(frame.address, number);
}

}  // namespace nexus::collector
