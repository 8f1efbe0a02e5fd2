#include "collector/listen/heap_windows.h"

#include <algorithm>

#include "collector/system/log.h"

namespace nexus::collector {
namespace {

// The places of the types in a delta that has only those of memory.
constexpr size_t kAllocatedObjects = 0;
constexpr size_t kAllocatedBytes = 1;
constexpr size_t kBytesInUse = 3;

Delta empty_delta(size_t default_type) {
  Delta delta;
  HeapLedger::extend(delta.layout);
  delta.layout.default_type = default_type;
  return delta;
}

}  // namespace

class HeapWindows::Allocations final : public Window {
 public:
  Allocations(HeapWindows& owner, const Query& query) : owner_(owner), choice_(owner.host_, query.glob) {
    owner.open_.push_back(this);
  }
  ~Allocations() override {
    std::erase(owner_.open_, this);
    owner_.blocks_.forget(ledger_);
  }

  void add(const Samples& /*samples*/, uint64_t lost) override { lost_ += lost; }

  void bill(const HeapEvent& event) {
    std::optional<SampleKey> key = choice_.key_of({event.context}, part_);
    if (!key) return;
    key->is_allocation = true;
    // Threads may come and go by the thousand.
    key->tid = 0;
    owner_.blocks_.bill(event.address, ledger_, std::move(*key));
  }

  Part finish() override {
    part_.delta = empty_delta(kAllocatedBytes);
    ledger_.add_to(part_.delta);
    if (lost_ != 0) part_.delta.remarks.notes.push_back(counted(lost_, "sample") + " lost");
    return std::move(part_);
  }

 private:
  HeapWindows& owner_;
  FunctionChoice choice_;
  HeapLedger ledger_;
  Part part_;
  uint64_t lost_ = 0;
};

// As in Go, it also has all that was ever allocated, of which scrapers take differences.
class HeapWindows::InUse final : public Window {
 public:
  InUse(HeapWindows& owner, const Query& query) : owner_(owner), choice_(owner.host_, query.glob) {}

  Part finish() override {
    const Host& host = owner_.host_;
    if (host.setup.listen.follows_heap == 0 &&
        std::ranges::none_of(host.functions.profiled,
                             [](const Function& each) { return each.info.memory != 0; })) {
      return {Part::Outcome::NoMatch,
              "memory is not on, so nothing is known to be in use; add memory=on to NEXUS_OPTIONS, or ask "
              "for allocs"};
    }
    Part part;
    part.delta = empty_delta(kBytesInUse);
    for (auto& [owners, book] : owner_.books_) {
      Scopes scopes;
      for (const auto& [function, relation] : owners) scopes.push_back({function, relation});
      if (const std::optional<SampleKey> labels = choice_.key_of({{0, {}, scopes, nullptr}}, part))
        add_book(book, *labels, part.delta);
    }
    return part;
  }

 private:
  static void add_book(Book& book, const SampleKey& labels, Delta& delta) {
    const auto values_of = [&](SampleKey key) -> Values& {
      key.function = labels.function;
      key.relation = labels.relation;
      return delta.new_samples[std::move(key)];
    };
    Delta news = book.settle();
    for (const auto& [key, values] : news.new_samples) add_values(values_of(key), values);
    for (const auto& [key, allocated] : book.allocated)
      add_values(values_of(key), {allocated.objects, allocated.bytes});
    std::ranges::move(news.remarks.notes, std::back_inserter(delta.remarks.notes));
  }

  HeapWindows& owner_;
  FunctionChoice choice_;
};

Delta HeapWindows::Book::settle() {
  Delta news = empty_delta(kBytesInUse);
  ledger.add_to(news);
  for (auto& [key, values] : news.new_samples) {
    HeapAmount& sum = allocated[key];
    sum.objects += std::exchange(values[kAllocatedObjects], 0);
    sum.bytes += std::exchange(values[kAllocatedBytes], 0);
  }
  return news;
}

Bequests HeapWindows::bequest() {
  Bequests bequest;
  for (auto& [owners, book] : books_) {
    Bequests::Calls calls;
    for (const auto& [index, relation] : owners) {
      const Function& function = *host_.functions.find(index);
      if (!function.file.empty()) calls.emplace_back(function.name, relation);
    }
    book.settle();
    bequest.add(calls, book.allocated);
  }
  return bequest;
}

void HeapWindows::add(const std::vector<HeapEvent>& events) {
  for (const HeapEvent& event : events) {
    blocks_.add(event);
    if (event.kind != wire::HeapEventKind::Allocation) continue;
    for (Allocations* window : open_) window->bill(event);
    keep_in_use(event);
  }
}

void HeapWindows::keep_in_use(const HeapEvent& event) {
  const Scopes& scopes = event.context.scopes;
  const auto has_memory = [&](const Scope& scope) {
    return host_.functions.find(scope.function)->info.memory != 0;
  };
  if (host_.setup.listen.follows_heap == 0 && std::ranges::none_of(scopes, has_memory)) return;
  Owners owners = owners_of(scopes);
  std::erase_if(owners, [](const auto& owner) { return owner.second == wire::Relation::Other; });
  SampleKey key{stack_of({event.context}), nullptr, wire::Relation::Other, Activity::Running, 0, {}};
  key.is_allocation = true;
  blocks_.bill(event.address, books_[owners].ledger, std::move(key));
}

std::unique_ptr<Window> HeapWindows::open_allocations(const Query& query) {
  return std::make_unique<Allocations>(*this, query);
}

std::unique_ptr<Window> HeapWindows::open_in_use(const Query& query) {
  return std::make_unique<InUse>(*this, query);
}

}  // namespace nexus::collector
