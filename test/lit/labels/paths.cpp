// Every kind of function, step and value, through the plugin and through the rewriter.
// DEFINE: %{flags} = -std=c++20 %{includes} -Wall -Wextra -Wshadow -Werror %s %{link}
// DEFINE: %{check} = ./a.out && %{python} %S/Inputs/show.py all.pb | FileCheck %s --match-full-lines
// RUN: %{cxx} -O0 -g %{flags} -fplugin-arg-nexus-debug=verify && %{check}
// RUN: nexus-rewrite --compile g++ -O1 %{flags} && %{check}

// Nothing is read while a function is not recorded.
// RUN: NEXUS_OPTIONS=profile=off ./a.out off
#include <nexus/nexus.h>
#include <pthread.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "truth.h"

#define LABELS(...) [[nexus::profile("all.pb", __VA_ARGS__)]]

enum class Method : char { Get, Post = 7 };
struct User {
  std::string name;
};
int reads = 0;
struct Request {
  [[nodiscard]] std::string host() const { return ++reads, std::string(40, 'h'); }
  [[nodiscard]] int version() const { return 1; }
  int version() { return 2; }
  [[nodiscard]] int fails() const { throw 1; }
  [[nodiscard]] std::optional<User> guest() const { return User{std::string(20, 'g')}; }

  std::string path = "/a";
  std::shared_ptr<User> user;
  const User* admin = nullptr;
  unsigned flags : 3 = 5;
  char code[2] = {'o', 'k'};
  char after = '!';
};

// CHECK:      Cache::Cache name=a name too long to be stored in place
// CHECK-NEXT: Cache::get key=k name_=a name too long to be stored in place this->hits()=0
class Cache {
 public:
  LABELS("label=name") explicit Cache(std::string name) : name_(std::move(name)) {}
  // It returns its result through a hidden parameter.
  LABELS("label=name_", "label=this->hits()", "label=key") std::string get(const char* key) {
    return key + std::to_string(++hits_);
  }

 private:
  [[nodiscard]] int hits() const { return hits_; }
  std::string name_;
  int hits_ = 0;
};

// CHECK-NEXT: by_value large.path=/a small.second=4
LABELS("label=small.second", "label=large.path") void by_value(std::pair<int, short> small, Request large) {
  large.path = std::to_string(small.first);
}

// Reading neither acts on a pending pthread_cancel nor changes errno.
// CHECK-NEXT: cancelled device->name=a name too long to be stored in place device.poll()=1
struct Device {
  [[nodiscard]] int poll() const { return close(-1), 1; }
  // What it gives has an arrow too, and owns the object.
  std::unique_ptr<User> operator->() const {
    close(-1);
    return std::make_unique<User>(User{"a name too long to be stored in place"});
  }
};
int errno_in_body = 0;
LABELS("label=device.poll()", "label=device->name") void cancelled([[maybe_unused]] Device device) {
  errno_in_body = errno;
}
void* cancel_self(void* /*unused*/) {
  pthread_cancel(pthread_self());
  errno = EDOM;
  cancelled({});
  pthread_testcancel();
  return nullptr;
}

// CHECK-NEXT: generic items.front()=3 size=2
// CHECK-NEXT: generic items.front()=x size=1
template <class Items>
LABELS("size=items.size()", "label=items.front()")
void generic(const Items& items) {
  REQUIRE(!items.empty());
}

// CHECK-NEXT: hack note.text=hello
struct Note {
  char text[1];
};
LABELS("label=note.text") void hack([[maybe_unused]] const Note& note) {}

// CHECK-NEXT: late file=/etc/hosts method=7 n=-2 yes=true size=12
LABELS("label=n") void late(int n) {
  nexus::label("n", -n);
  nexus::label(std::string("file"), std::filesystem::path("/etc/hosts"));
  nexus::label("method", Method::Post);
  nexus::label("yes", true);
  nexus::size(12U);
}

// CHECK-NEXT: main::lambda@{{[0-9]+}} id=9
// CHECK-NEXT: recursive depth=2
LABELS("label=depth") int recursive(int depth) { return depth == 0 ? 0 : 1 + recursive(depth - 1); }

// CHECK-NEXT: renamed declared=6
LABELS("label=declared") void renamed(int declared);  // NOLINT(readability-inconsistent-*)
void renamed(int defined) { REQUIRE(defined == 6); }

// CHECK-NEXT: steps r.admin->name=[null] r.code=ok r.fails()=[error] r.flags=5 r.guest()->name={{g+}} r.host()={{h+}} r.user->name=[null] r.version()=1
// CHECK-NEXT: steps r.admin->name=root {{.*}} r.user->name=ann r.version()=1
LABELS("label=r.user->name", "label=r.admin->name", "label=r.host()", "label=r.version()", "label=r.fails()",
       "label=r.guest()->name", "label=r.flags", "label=r.code")
void steps(Request& r) { r.path.clear(); }

// CHECK-NEXT: values empty= file=a/b.txt huge=18446744073709551615 method=Post negative=-5 no=false none=[null] unnamed=3 user.thread=0 view=vi
LABELS("label=negative", "label=huge", "label=no", "label=method", "label=unnamed", "label=none",
       "label=view", "label=empty", "label=file", "label=thread")
void values([[maybe_unused]] signed char negative, [[maybe_unused]] unsigned long huge,
            [[maybe_unused]] bool no, [[maybe_unused]] Method method, [[maybe_unused]] Method unnamed,
            [[maybe_unused]] const char* none, [[maybe_unused]] std::string_view view,
            [[maybe_unused]] std::string_view empty, [[maybe_unused]] const std::filesystem::path& file,
            [[maybe_unused]] int thread) {}

int main(int argc, char** /*argv*/) {
  nexus::label("outside", 1);
  Cache("a name too long to be stored in place").get("k");
  Request request;
  by_value({3, 4}, request);
  generic(std::vector<int>{3, 4});
  generic(std::vector<std::string>{"x"});
  pthread_t thread;
  void* result = nullptr;
  pthread_create(&thread, nullptr, cancel_self, nullptr);
  pthread_join(thread, &result);
  REQUIRE(result == PTHREAD_CANCELED && errno_in_body == EDOM);
  hack(*reinterpret_cast<const Note*>(std::string("hello").c_str()));
  late(2);
  [](int id) NEXUS_PROFILE("all.pb", "label=id") { REQUIRE(id == 9); }(9);
  recursive(2);
  renamed(6);
  steps(request);
  const User root{"root"};
  request.admin = &root;
  request.user = std::make_shared<User>(User{"ann"});
  steps(request);
  values(-5, -1UL, false, Method::Post, Method{3}, nullptr, std::string_view("view", 2), {}, "a/b.txt", 0);
  REQUIRE(reads == (argc > 1 ? 0 : 2));
}
