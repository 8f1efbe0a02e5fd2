#include "ir/notes.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <nexus/abi.h>

namespace nexus::plugin {
namespace {

constexpr llvm::StringLiteral kSitesNote = "nexus.sites.note";

llvm::Constant* word(llvm::Module& module, uint64_t value) {
  return llvm::ConstantInt::get(llvm::Type::getInt32Ty(module.getContext()), value);
}

llvm::Constant* padded(llvm::Module& module, std::string bytes) {
  bytes.resize(llvm::alignTo(bytes.size(), 4));
  return llvm::ConstantDataArray::getString(module.getContext(), bytes, /*AddNull=*/false);
}

llvm::Constant* note_of(llvm::Module& module, uint32_t type, size_t size, llvm::Constant* description) {
  return llvm::ConstantStruct::getAnon(
      {word(module, sizeof NEXUS_NOTE_OWNER), word(module, size), word(module, type),
       padded(module, {NEXUS_NOTE_OWNER, sizeof NEXUS_NOTE_OWNER}), description});
}

llvm::GlobalVariable* define_kept(llvm::Module& module, llvm::Constant* value, llvm::StringRef name,
                                  llvm::StringRef section) {
  auto* global =
      new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/section != NEXUS_SITES_SECTION,
                               llvm::GlobalValue::PrivateLinkage, value, name);
  global->setSection(section);
  global->setAlignment(llvm::Align(4));
  // A sanitizer's padding would break the chain of notes.
  llvm::GlobalValue::SanitizerMetadata unchecked;
  unchecked.NoAddress = unchecked.NoHWAddress = true;
  global->setSanitizerMetadata(unchecked);
  llvm::appendToCompilerUsed(module, {global});
  return global;
}

void share_among_files(llvm::GlobalVariable& global) {
  global.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  global.setVisibility(llvm::GlobalValue::HiddenVisibility);
  global.setComdat(global.getParent()->getOrInsertComdat(kSitesNote));
  // Linkers keep a note by themselves only if it is in no group.
  llvm::appendToUsed(*global.getParent(), {&global});
}

// The linker defines the section's bounds. An offset needs no relocation, which a note could not have.
llvm::Constant* offset_to(llvm::StringRef bound, llvm::GlobalVariable& note) {
  llvm::Module& module = *note.getParent();
  llvm::Type* address = llvm::Type::getInt64Ty(module.getContext());
  auto* symbol = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(bound, address));
  symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
  return llvm::ConstantExpr::getTrunc(
      llvm::ConstantExpr::getSub(llvm::ConstantExpr::getPtrToInt(symbol, address),
                                 llvm::ConstantExpr::getPtrToInt(&note, address)),
      word(module, 0)->getType());
}

}  // namespace

void add_sites_note(llvm::Module& module) {
  if (module.getNamedGlobal(kSitesNote) != nullptr) return;
  const auto note_with = [&](llvm::Constant* start, llvm::Constant* end) {
    return note_of(module, NEXUS_NOTE_SITES, 8, llvm::ConstantStruct::getAnon({start, end}));
  };
  llvm::GlobalVariable& note =
      *define_kept(module, note_with(word(module, 0), word(module, 0)), kSitesNote, ".note.nexus.sites");
  note.setInitializer(note_with(offset_to("__start_" NEXUS_SITES_SECTION, note),
                                offset_to("__stop_" NEXUS_SITES_SECTION, note)));
  share_among_files(note);
  // The bounds must exist even if the optimizer or the linker drops every site.
  share_among_files(*define_kept(module, padded(module, ""), "nexus.sites.none", NEXUS_SITES_SECTION));
}

void add_glob_note(llvm::Module& module, llvm::StringRef option, llvm::StringRef glob,
                   llvm::StringRef function) {
  std::string strings;
  for (const llvm::StringRef text : {option, glob, function}) strings.append(text).push_back('\0');
  define_kept(module, note_of(module, NEXUS_NOTE_GLOB, strings.size(), padded(module, strings)),
              "nexus.glob.note", ".note.nexus.globs");
}

}  // namespace nexus::plugin
