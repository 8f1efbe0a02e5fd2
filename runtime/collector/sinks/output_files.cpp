#include "collector/sinks/output_files.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/readers.h"
#include "base/streams.h"
#include "collector/system/file_pattern.h"

namespace nexus::collector {
namespace {

// Through /proc a path can lead to what the collector has open for other processes, and out of any root.
bool leads_too_far(const base::Place& place, const Access& access) {
  return place.passes_proc && (access.root->folder || !access.rights.covers(own_rights()));
}

// Readers may see a part, but this needs no right to the folder. A mode that is too wide may not be changed any more.
int rewrite(int file, int folder, const base::Content& content) {
  const mode_t mode = base::status_at(file).st_mode & ACCESSPERMS;
  const mode_t allowed = mode & base::widest_mode(content.quoted, folder);
  if (allowed != mode && fchmod(file, allowed) != 0) return EPERM;
  if (const int error = base::write_all(file, content.bytes, 0); error != 0) return error;
  return ftruncate(file, static_cast<off_t>(content.bytes.size())) == 0 ? 0 : errno;
}

bool can_spare(const base::Descriptor& file) { return file.get() < sysconf(_SC_OPEN_MAX) / 4; }

int failure(int error) {
  errno = error;
  return -1;
}

}  // namespace

OutputFiles::OutputFiles(const Host& host)
    : host_(host),
      watch_(host.proc),
      earlier_(watch_.latest()),
      trace_root_(earlier_.root),
      access_(earlier_),
      claims_(host.setup) {}

Access OutputFiles::access() {
  const std::scoped_lock lock(names_mutex_);
  return access_;
}

// The names have been read before the rights are, so none counts as given with rights that were gone by then.
void OutputFiles::look(uint64_t most_age_ns) {
  const bool has_news =
      known_profiled_ != host_.functions.profiled.size() || known_traced_ != host_.functions.traced.size();
  const uint64_t now_ns = base::now_ns();
  if (!has_news && (!access_.rights.can_be_given_up() || now_ns - looked_at_ns_ < most_age_ns)) return;
  looked_at_ns_ = now_ns;
  const Access& now = watch_.look();
  if (now != earlier_) {
    for (const std::string& pattern : std::exchange(unbegun_, {})) begin(pattern);
  }
  const std::scoped_lock lock(names_mutex_);
  access_ = now;
  known_traced_ = host_.functions.traced.size();
  for (; known_profiled_ < host_.functions.profiled.size(); ++known_profiled_) {
    const std::string& pattern = host_.functions.profiled[known_profiled_].file;
    if (!pattern.empty() && roots_.try_emplace(pattern, now.root).second) unbegun_.push_back(pattern);
  }
}

void OutputFiles::follow() {
  if (std::exchange(has_followed_, true) && earlier_ == access_) return;
  // The trace may need rights that are about to go.
  if (earlier_ != access_ && trace_is_open_.valid()) trace_is_open_.wait_for(std::chrono::milliseconds(500));
  earlier_ = access_;
  watch_.limit_collector();
}

// The file stays empty until its next write.
void OutputFiles::begin(const std::string& pattern) {
  if (!earlier_.rights.can_be_given_up() || base::descriptor_named_by(pattern)) return;
  File& file = claim(pattern, earlier_);
  if (file.claim_->folder < 0) return;
  const std::scoped_lock lock(file.writing_);
  const ActingAs acting(earlier_.rights);
  if (acting && file.claim_->inode == 0) replace_whole(file, earlier_, {});
}

OutputFiles::File& OutputFiles::claim(const std::string& pattern, const Access& access) {
  const std::string path = expand_pattern(pattern, host_.setup.pid);
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
  const std::scoped_lock lock(claims_mutex_);
  File& file = files_[error ? path : real.string()];
  if (file.claim_ != nullptr) return file;
  file.root_ = access.root;
  const ActingAs acting(access.rights);
  file.unclaimed_.path = path;
  file.claim_ = acting ? &claims_.claim(pattern, access.root->folder.get()) : &file.unclaimed_;
  return file;
}

OutputFiles::File& OutputFiles::file_for(const std::string& pattern, bool is_internal) {
  if (is_internal) {
    run_file_.unclaimed_.path = pattern;
    run_file_.claim_ = &run_file_.unclaimed_;
    run_file_.root_ = std::make_shared<RootFolder>();
    return run_file_;
  }
  std::unique_lock lock(names_mutex_);
  Access named_with = access_;
  if (const auto known = roots_.find(pattern); known != roots_.end()) named_with.root = known->second;
  lock.unlock();
  return claim(pattern, named_with);
}

// From inside a new root, the program could lay links that lead out of it.
int OutputFiles::find(const File& file, const Access& access, base::Place& place) {
  const Claim& claim = *file.claim_;
  if (file.root_ != access.root && claim.folder >= 0) {
    place = {base::Descriptor(fcntl(claim.folder, F_DUPFD_CLOEXEC, 0)), claim.name};
    return 0;
  }
  const int error = base::find_place(claim.path, place, file.root_->folder.get());
  return error == 0 && leads_too_far(place, {access.rights, file.root_}) ? EACCES : error;
}

int OutputFiles::replace_whole(File& file, const Access& access, const base::Content& content) {
  base::Place place;
  base::Descriptor made;
  int error = find(file, access, place);
  if (error == 0) error = base::replace_at(place, content, made);
  if (error == 0) {
    file.written_ = base::status_at(made.get());
    file.claim_->inode = file.written_.st_ino;
    file.held_ = access.rights.can_be_given_up() && can_spare(made) ? std::move(made) : base::Descriptor();
  }
  return error;
}

absl::Status OutputFiles::replace(File& file, Render render) {
  const Access now = access();
  const ActingAs acting(now.rights);
  absl::StatusOr<base::Content> content = render(static_cast<bool>(acting));
  if (!content.ok()) return content.status();
  const std::scoped_lock lock(file.writing_);
  int error = acting ? replace_whole(file, now, *content) : EACCES;
  if ((error == EACCES || error == EPERM) && file.held_) {
    error = rewrite(file.held_.get(), file.claim_->folder, *content);
    if (error == EPERM) {
      content = render(false);
      if (content.ok()) error = rewrite(file.held_.get(), file.claim_->folder, *content);
    }
    file.written_ = base::status_at(file.held_.get());
  }
  return error == 0 ? absl::OkStatus() : absl::UnavailableError(base::cannot_write(file.path(), error));
}

// While the name is claimed no other run writes there, but others may date the file.
bool OutputFiles::is_as_written(const File& file) const {
  const Claim& claim = *file.claim_;
  if (claim.inode == 0 || claim.folder < 0) return true;
  const struct stat now = base::status_at(claim.folder, claim.name);
  if (now.st_mode == 0 && errno == EACCES) return file.held_ && !is_closed_;
  const timespec& date = file.written_.st_mtim;
  return base::is_same_file(now, file.written_) && now.st_size == file.written_.st_size &&
         (!is_closed_ || (now.st_mtim.tv_sec == date.tv_sec && now.st_mtim.tv_nsec == date.tv_nsec));
}

absl::AnyInvocable<int(std::string&)> OutputFiles::trace_opener() {
  std::promise<void> until_destroyed;
  trace_is_open_ = until_destroyed.get_future();
  return [this, access = earlier_, promise = std::move(until_destroyed)](std::string& path) {
    return open_trace(path, access);
  };
}

int OutputFiles::open_trace(std::string& path, const Access& access) {
  const char* pattern = host_.setup.trace_file;
  std::unique_lock lock(claims_mutex_);
  const ActingAs acting(access.rights);
  if (!acting) return failure(EACCES);
  File file;
  file.root_ = trace_root_;
  file.claim_ = &claims_.claim(pattern, trace_root_->folder.get());
  lock.unlock();
  path = file.path();
  base::Place place;
  if (const int error = find(file, access, place); error != 0) return failure(error);
  // Its owner could read the trace.
  if (base::is_foreign(base::status_at(place.folder.get(), place.name), place.folder.get()))
    unlinkat(place.folder.get(), place.name.c_str(), 0);
  const int trace = base::open_for_writing(place, O_CREAT | O_TRUNC);
  if (trace < 0 || file.claim_->folder < 0) return trace;
  lock.lock();
  file.claim_->inode = base::status_at(trace).st_ino;
  return trace;
}

// The way into the process's /proc needs the collector's rights, and the file itself is opened with the process's.
int OutputFiles::reopen(int descriptor) {
  const base::Descriptor file(
      open(host_.proc.path(absl::StrCat("fd/", descriptor)).c_str(), O_PATH | O_CLOEXEC));
  if (!file) return -1;
  const Access now = access();
  const ActingAs acting(now.rights);
  base::Place place;
  const int error = acting ? base::find_place(base::path_of_descriptor(file.get()), place) : EACCES;
  return error == 0 ? base::open_for_writing(place, O_APPEND) : failure(error);
}

void OutputFiles::date_files() {
  const Access now = access();
  const ActingAs acting(now.rights);
  if (acting) claims_.date_files();
}

void OutputFiles::note_exit() {
  const std::scoped_lock lock(claims_mutex_);
  claims_.lifetime().note_exit();
  date_files();
  claims_.end_running();
}

void OutputFiles::note_gone(uint64_t alive_ns, uint64_t gone_ns) {
  const std::scoped_lock lock(claims_mutex_);
  claims_.lifetime().note_gone(alive_ns, gone_ns);
  claims_.end_running();
}

void OutputFiles::close() {
  const std::scoped_lock lock(claims_mutex_);
  date_files();
  for (auto& [path, file] : files_) {
    const struct stat now = base::status_at(file.claim_->folder, file.claim_->name);
    if (base::is_same_file(now, file.written_)) file.written_.st_mtim = now.st_mtim;
  }
  is_closed_ = true;
  claims_.end_writing();
}

}  // namespace nexus::collector
