#include "collector/symbols/symbolizer.h"

#include <pthread.h>

#include <utility>

namespace nexus::collector {
namespace {

// Asking whether a file has been overwritten costs about as much as a lookup.
constexpr size_t kLookupsPerCheck = 32;

}  // namespace

void Symbolizer::lock() {
  mutex_.lock();
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  holders_clock_ = clock;
}

void Symbolizer::unlock() {
  holders_clock_ = 0;
  mutex_.unlock();
}

uint64_t Symbolizer::holders_cpu_ns() const {
  const clockid_t clock = holders_clock_;
  return clock != 0 ? base::read_clock(clock) : 0;
}

ModuleNames& Symbolizer::module_of(const Binary& binary) {
  std::unique_ptr<ModuleNames>& module = modules_[&binary];
  if (module != nullptr) return *module;
  module = std::make_unique<ModuleNames>(binary, functions_, debuginfod_);
  for (const auto& [address, symbol] : suggestions_[&binary]) module->suggest(address, symbol);
  return *module;
}

const std::vector<SourceLine>& Symbolizer::lines_at(const Frame& frame) {
  const auto [entry, is_new] = lines_.try_emplace(frame);
  if (!is_new) return entry->second;
  const bool is_due = ++lookups_ % kLookupsPerCheck == 0;
  // Of a file that has been overwritten, the symbols that were copied before still hold.
  if (!modules_.contains(frame.binary) && !frame.binary->is_unchanged()) return entry->second;
  ModuleNames& module = module_of(*frame.binary);
  if (is_due || found_unchanged_ != frame.binary)
    found_unchanged_ = module.may_read_dwarf() ? frame.binary : nullptr;
  entry->second = module.look_up(frame.address, found_unchanged_ != nullptr);
  return entry->second;
}

void Symbolizer::refresh() {
  found_unchanged_ = nullptr;
  if (std::exchange(arrivals_, debuginfod_.arrivals()) == arrivals_) return;
  ++revision_;
  absl::erase_if(modules_,
                 [](const auto& entry) { return entry.second->has_news() && entry.first->is_unchanged(); });
  absl::erase_if(lines_, [&](const auto& entry) { return !modules_.contains(entry.first.binary); });
}

void Symbolizer::suggest(const Frame& frame, const std::string& symbol) {
  if (frame.binary == nullptr || symbol.empty()) return;
  if (!suggestions_[frame.binary].try_emplace(frame.address, symbol).second) return;
  const auto module = modules_.find(frame.binary);
  if (module == modules_.end() || !module->second->suggest(frame.address, symbol)) return;
  ++revision_;
  absl::erase_if(lines_, [&](const auto& entry) { return entry.first.binary == frame.binary; });
}

const profile::Function* Symbolizer::named(const std::string& name, const std::string& symbol) {
  return functions_.get(symbol.empty() ? name : symbol);
}

}  // namespace nexus::collector
