// The rewriter reads a constructor's labels after its initializers. It gives the value that was passed, or none.
// RUN: nexus-rewrite --profile 'db::*' --options all.pb,label=p,label=p-\>id --compile g++ -std=c++17 %s %{link} && ./a.out
// RUN: %{python} %S/Inputs/show.py all.pb | FileCheck %s --match-full-lines
// RUN: not nexus-rewrite --compile g++ -std=c++17 -DATTRIBUTE -c %s 2>&1 | FileCheck %s --check-prefix=ERROR
// ERROR: error: nexus::profile: label=n: an initializer may change the parameter
#ifdef ATTRIBUTE
struct Counter {
  [[nexus::profile("label=n")]] explicit Counter(int n) : first(n++) {}
  int first;
};
#else
#include <memory>
#include <string>

struct Row {
  int id = 7;
};
using std::string;

namespace db {
// CHECK:      db::Cast::Cast p=cast
struct Cast {
  explicit Cast(string p) : text(static_cast<string&&>(p)) {}
  string text;
};
// CHECK-NEXT: db::Copies::Copies p=copy
struct Copies {
  explicit Copies(string p) : size(p.size()), path("/" + p), text{std::move(p)} {}
  size_t size;
  string path;
  string text;
};
// CHECK-NEXT: db::Counts::Counts
struct Counts {
  explicit Counts(Row* p) : id(p->id++) {}
  int id;
};
// CHECK-NEXT: db::Generic::Generic p=generic
template <class T>
struct Generic {
  explicit Generic(T p) : copy(p), value(std::move(p)) {}
  T copy;
  T value;
};
// CHECK-NEXT: db::Joins::Joins
struct Joins {
  explicit Joins(string p) : path("/root/" + std::move(p)) {}
  string path;
};
// CHECK-NEXT: db::MovesOn::MovesOn
struct MovesOn {
  explicit MovesOn(string p) : first(std::move(p)), second(std::move(first) + "!") {}
  string first;
  string second;
};
// CHECK-NEXT: db::Points::Points p->id=7
struct Points {
  explicit Points(Row* p) : row(p), id(p->id) {}
  Row* row;
  int id;
};
// CHECK-NEXT: db::Releases::Releases
struct Releases {
  explicit Releases(std::unique_ptr<Row> p) : row(p.release()) {}
  std::unique_ptr<Row> row;
};
}  // namespace db

int main() {
  Row row;
  static_cast<void>(db::Cast{"cast"});
  static_cast<void>(db::Copies{"copy"});
  db::Points{&row};
  db::Counts{&row};
  static_cast<void>(db::Generic<string>{"generic"});
  static_cast<void>(db::Joins{"joins"});
  static_cast<void>(db::MovesOn{"moves"});
  db::Releases{std::make_unique<Row>()};
}
#endif
