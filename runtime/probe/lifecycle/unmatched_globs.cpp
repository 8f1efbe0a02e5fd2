// Says one line for each glob, of the plugin or of NEXUS_OPTIONS, that matches nothing in the program. Only at exit
// is it certain that no library will bring a match.

#include "base/printable.h"
#include "options/glob.h"
#include "options/spelling.h"
#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/core/startup.h"
#include "probe/lifecycle/lifecycle.h"
#include "probe/modules/notes.h"
#include "probe/sites/sites.h"

namespace nexus::probe {
namespace {

template <class Visit>
void for_each_called_function(Visit visit) {
  for (uint32_t i = 0; i < program.traced_count; ++i) visit(*program.traced.at(kFirstFunction + i));
  for (uint32_t i = 0; i < program.profiled_count; ++i) {
    // The scope around a whole program is no function of the user's.
    if (const Function& function = *program.profiled.at(kFirstFunction + i); !function.file.empty())
      visit(function);
  }
}

// Looks at names until one matches.
class Search {
 public:
  explicit Search(std::string_view glob) : glob_(glob), nearest_(glob) {}

  void offer(std::string_view name) {
    has_match_ = has_match_ || (!name.empty() && options::glob_matches(glob_, name));
    if (has_match_ || !nearest_.offer(name)) return;
    // Another thread may unload the module that holds the name.
    kept_.shorten_to(0);
    kept_ << name;
    nearest_ = options::NearestName(glob_);
    nearest_.offer(kept_.view());
  }

  // These may be in no table, or their module may be gone.
  void offer_called_functions() {
    for_each_called_function([this](const Function& function) { offer(function.name); });
  }

  [[nodiscard]] bool has_match() const { return has_match_; }
  [[nodiscard]] bool has_names() const { return !nearest_.name().empty(); }

  void report(std::initializer_list<std::string_view> pieces) const {
    base::Message line;
    const auto append = [&line](std::string_view piece) { line << piece; };
    for (const std::string_view piece : pieces) base::for_each_printable(piece, append);
    if (has_names()) {
      line << "; the nearest is '";
      base::for_each_printable(nearest_.name(), append);
      line << "'";
    }
    say({line.view()});
  }

 private:
  std::string_view glob_;
  options::NearestName nearest_;
  base::Message kept_;
  bool has_match_ = false;
};

struct GlobNote {
  explicit GlobNote(std::string_view description) {
    for (std::string_view* field : {&option, &glob, &function}) {
      *field = base::take(description, description.find('\0'));
      description = base::drop(description, field->size() + 1);
    }
  }
  [[nodiscard]] bool is_of_same_glob(const GlobNote& other) const {
    return option == other.option && glob == other.glob;
  }

  std::string_view option;
  std::string_view glob;
  std::string_view function;
};

void report_plugin_glob(const GlobNote& note) {
  Search search(note.glob);
  for_each_note(NEXUS_NOTE_GLOB, [&](const Module&, const char*, std::string_view description) {
    if (const GlobNote other(description); other.is_of_same_glob(note)) search.offer(other.function);
  });
  search.offer_called_functions();
  if (!search.has_match())
    search.report({note.option, "=", note.glob, " matches none of the program's functions"});
}

void report_plugin_globs() {
  // Every object file repeats the globs.
  constexpr size_t kMostGlobs = 1024;
  static constinit std::string_view checked[kMostGlobs];
  size_t count = 0;
  for_each_note(NEXUS_NOTE_GLOB, [&](const Module&, const char*, std::string_view description) {
    const GlobNote note(description);
    const std::string_view key = base::take(description, note.option.size() + 1 + note.glob.size());
    if (count == kMostGlobs || std::find(checked, checked + count, key) != checked + count) return;
    checked[count++] = key;
    report_plugin_glob(note);
  });
}

void report_option_globs() {
  if ((program.generation == 0 && !options_mention("@")) || !start_process()) return;
  bool has_scope_macros = false;
  for_each_called_function([&](const Function& function) {
    has_scope_macros |= function.symbol.empty() || function.symbol.starts_with('@');
  });
  for (const options::Environment::Item& item : environment().items()) {
    if (item.pattern.empty() || item.was_applied) continue;
    Search search(item.pattern);
    for_each_site([&](const nexus_site& site) { search.offer(site.name); });
    search.offer_called_functions();
    // A process without any annotated function has only inherited the options.
    if (!search.has_match() && search.has_names())
      search.report({"NEXUS_OPTIONS: ", item.key, "@", item.pattern, " matches no annotated function",
                     has_scope_macros ? " that was called" : ""});
  }
}

}  // namespace

void report_unmatched_globs() {
  // A child of fork would repeat its parent, and may have inherited the loader's lock.
  if (is_setting_up || program.loaded_by_pid != sys::process_id()) return;
  const SettingUp setting_up;
  report_plugin_globs();
  report_option_globs();
}

}  // namespace nexus::probe
