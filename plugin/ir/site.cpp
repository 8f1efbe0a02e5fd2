#include "ir/site.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <nexus/inline.h>

namespace nexus::plugin {
namespace {

llvm::GlobalVariable* define_constant(llvm::Module& module, llvm::Constant* value, const llvm::Twine& name) {
  auto* constant = new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                            llvm::GlobalValue::PrivateLinkage, value, name);
  constant->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  return constant;
}

llvm::Constant* null_pointer(llvm::Module& module) {
  return llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(module.getContext()));
}

llvm::Constant* string_or_null(llvm::Module& module, llvm::StringRef text, const llvm::Twine& name) {
  if (text.empty()) return null_pointer(module);
  auto* string = define_constant(module, llvm::ConstantDataArray::getString(module.getContext(), text), name);
  string->setAlignment(llvm::Align(1));
  return string;
}

llvm::Constant* list_or_null(llvm::Module& module, const std::vector<std::string>& texts,
                             const llvm::Twine& name) {
  if (texts.empty()) return null_pointer(module);
  llvm::SmallVector<llvm::Constant*> items;
  for (const std::string& text : texts) {
    items.push_back(string_or_null(module, text, name + "." + llvm::Twine(items.size())));
  }
  items.push_back(null_pointer(module));
  auto* type = llvm::ArrayType::get(items.back()->getType(), items.size());
  return define_constant(module, llvm::ConstantArray::get(type, items), name);
}

}  // namespace

llvm::StringRef linker_name(const llvm::Function& function) {
  // An @ starts a symbol version.
  return llvm::GlobalValue::dropLLVMManglingEscape(function.getName()).split('@').first;
}

void link_like(llvm::GlobalObject& companion, const llvm::Function& function) {
  companion.setLinkage(llvm::GlobalValue::InternalLinkage);
  companion.setComdat(nullptr);
  if (!function.hasLinkOnceODRLinkage() && !function.hasWeakODRLinkage() &&
      !function.hasAvailableExternallyLinkage())
    return;
  // A group of its own: inlined copies of the function need it even if the linker drops this file's function.
  companion.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  companion.setVisibility(llvm::GlobalValue::HiddenVisibility);
  companion.setComdat(companion.getParent()->getOrInsertComdat(companion.getName()));
}

llvm::GlobalVariable& define_site(llvm::Function& function, const Point& point) {
  llvm::Module& module = *function.getParent();
  llvm::LLVMContext& context = module.getContext();
  const llvm::StringRef symbol = linker_name(function);
  const int flags = NEXUS_SITE_INLINE |
                    (function.isPresplitCoroutine() ? NEXUS_SITE_COROUTINE | NEXUS_SITE_AWAITS : 0) |
                    (has_inputs(point.arguments) ? NEXUS_SITE_LABELS : 0);
  // Files that disagree about an inline function, or about the size of a site or a call, must not share one.
  const uint64_t settings =
      llvm::xxh3_64bits(std::to_string(NEXUS_ABI_VERSION) + "\n" + std::to_string(flags) + "\n" +
                        point.default_file + "\n" + llvm::join(point.arguments, "\n"));
  const std::string name = std::string("nexus.") + name_of(point.kind) + "." + symbol.str() + "." +
                           llvm::utohexstr(static_cast<uint32_t>(settings));

  llvm::Constant* fields = llvm::ConstantStruct::getAnon({
      llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), NEXUS_SITE_NEW),
      llvm::ConstantInt::get(llvm::Type::getInt16Ty(context), NEXUS_ABI_VERSION),
      llvm::ConstantInt::get(llvm::Type::getInt16Ty(context), flags),
      string_or_null(module, point.name, name + ".name"),
      string_or_null(module, point.source.empty() ? symbol.str() : symbol.str() + "@" + point.source,
                     name + ".symbol"),
      string_or_null(module, point.default_file, name + ".file"),
      list_or_null(module, point.arguments, name + ".arguments"),
      llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), 0),
  });
  auto* site = new llvm::GlobalVariable(module, fields->getType(), /*isConstant=*/false,
                                        llvm::GlobalValue::InternalLinkage, fields, name);
  site->setAlignment(llvm::Align(alignof(nexus_inline_site)));
  site->setSection(NEXUS_SITES_SECTION);
  link_like(*site, function);
  return *site;
}

}  // namespace nexus::plugin
