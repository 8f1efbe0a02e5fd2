// The one way from a session to the files that its process names. They are reached with that process's rights, and under
// its root. A file that was begun with rights which it has given up since is finished through its descriptor.
#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <future>
#include <map>
#include <mutex>
#include <vector>

#include "base/replace_file.h"
#include "collector/process/access.h"
#include "collector/process/host.h"
#include "collector/sinks/file_claim.h"

namespace nexus::collector {

class OutputFiles {
 public:
  class File {
   public:
    [[nodiscard]] const std::string& path() const { return claim_->path; }

   private:
    friend OutputFiles;
    Claim* claim_ = nullptr;
    Claim unclaimed_;
    std::shared_ptr<const RootFolder> root_;  // under which it was named
    std::mutex writing_;
    base::Descriptor held_;
    struct stat written_{};
  };
  // Its argument tells whether the content may quote other files.
  using Render = absl::FunctionRef<absl::StatusOr<base::Content>(bool)>;

  explicit OutputFiles(const Host& host);

  // The session's thread calls these two around all else that reads new functions or opens a trace, and around each
  // write. Without new names, a look is skipped if the last is younger than `most_age_ns`.
  void look(uint64_t most_age_ns = 0);
  void follow();
  // It also calls these. The times are as for Lifetime.
  void note_gone(uint64_t alive_ns, uint64_t gone_ns);
  // The last write is done, and the next run may have the files.
  void close();
  // Any thread may call the result, once. It returns a descriptor, or -1 with errno set, and tells the path that was chosen.
  absl::AnyInvocable<int(std::string& path)> trace_opener();
  // Any thread may call this, to open a descriptor of the program's own.
  int reopen(int descriptor);

  // The writer's thread calls these. An internal file is the one for `nexus run`.
  File& file_for(const std::string& pattern, bool is_internal);
  absl::Status replace(File& file, Render render);
  // Whether nobody has moved or changed the file since it was written.
  [[nodiscard]] bool is_as_written(const File& file) const;
  // The program is exiting normally, and its files are complete.
  void note_exit();

 private:
  Access access();
  File& claim(const std::string& pattern, const Access& access);
  static int find(const File& file, const Access& access, base::Place& place);
  static int replace_whole(File& file, const Access& access, const base::Content& content);
  int open_trace(std::string& path, const Access& access);
  void begin(const std::string& pattern);
  void date_files();

  const Host& host_;
  AccessWatch watch_;
  size_t known_profiled_ = 0;
  size_t known_traced_ = 0;
  bool has_followed_ = false;
  bool is_closed_ = false;
  // As of the turn before. The names in `unbegun_` were given with it, and so was the trace's.
  uint64_t looked_at_ns_ = 0;
  Access earlier_;
  std::vector<std::string> unbegun_;
  std::shared_ptr<const RootFolder> trace_root_;
  std::future<void> trace_is_open_;
  File run_file_;

  // This one is never held while the file system is used.
  std::mutex names_mutex_;
  Access access_;
  std::map<std::string, std::shared_ptr<const RootFolder>> roots_;  // by pattern

  std::mutex claims_mutex_;
  FileClaims claims_;
  std::map<std::string, File> files_;  // by real path
};

}  // namespace nexus::collector
