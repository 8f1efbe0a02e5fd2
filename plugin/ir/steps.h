// Builds inline code that a signal handler may interrupt anywhere: loads and stores in a fixed order, and rare branches.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include <cstddef>
#include <utility>

namespace nexus::plugin {

// A member of one of the structs of <nexus/inline.h>.
struct Field {
  const char* name;
  size_t offset;
  size_t size;
};
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define NEXUS_FIELD(type, member)                           \
  (Field{#type "." #member, offsetof(nexus_##type, member), \
         sizeof(decltype(std::declval<nexus_##type&>().member))})

// The name of the field that `store` writes, if Steps has made it.
llvm::StringRef field_written_by(const llvm::StoreInst& store);

// Every value is a 64-bit integer. The builder inserts at the end of a block that has no terminator yet.
class Steps : public llvm::IRBuilder<> {
 public:
  // An unlikely body is out of line, yet not so rare that the register allocator would spill for it.
  enum class Odds : uint8_t { Unlikely, Likely };

  using IRBuilder::IRBuilder;

  llvm::Value* load(llvm::Value* base, Field field,
                    llvm::AtomicOrdering order = llvm::AtomicOrdering::NotAtomic);
  void store(llvm::Value* base, Field field, llvm::Value* value,
             llvm::AtomicOrdering order = llvm::AtomicOrdering::NotAtomic);
  llvm::Value* element(llvm::Value* array, llvm::Value* index, size_t size);
  llvm::Value* plus(llvm::Value* value, int64_t addend) { return CreateAdd(value, getInt64(addend)); }
  llvm::Value* number(llvm::Value* pointer) { return CreatePtrToInt(pointer, getInt64Ty()); }

  llvm::BasicBlock* new_block();
  // The condition is rarely true.
  void leave_if(llvm::Value* condition, llvm::BasicBlock* target);
  // Returns what `body` gives if it ran, and else `otherwise`. Both may be null.
  llvm::Value* run_if(llvm::Value* condition, llvm::Value* otherwise, llvm::function_ref<llvm::Value*()> body,
                      Odds odds = Odds::Unlikely);
  // A block that runs `body` and goes on at `target`.
  llvm::BasicBlock* detour(llvm::BasicBlock* target, llvm::function_ref<void()> body);

  // The word at `offset` from the thread pointer.
  llvm::Value* thread_local_word(llvm::Value* offset);
  llvm::Value* counter();
  llvm::Value* frame();

 private:
  llvm::Value* pointer_to(llvm::Value* base, Field field);
  llvm::Value* aarch64_assembly(const char* text, const char* constraints,
                                llvm::ArrayRef<llvm::Value*> inputs);
  [[nodiscard]] bool is_x86_64() const;
};

}  // namespace nexus::plugin
