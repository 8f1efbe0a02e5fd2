// A glob's path is left out where it would break the build or the program.
// DEFINE: %{options} = 'all.pb,size=item.size(),label=item.front(),label=item->id,label=item.old,label=item.kind,label=item.port,label=name()'
// DEFINE: %{check} = ./a.out && %{python} %S/Inputs/show.py all.pb | FileCheck %s --match-full-lines
// RUN: %{cxx} -Wall -Wextra -Werror %s %{link} -fplugin-arg-nexus-profile='db::*' \
// RUN:   -fplugin-arg-nexus-options=%{options} -DWARNS && %{check} --check-prefixes=CHECK,PLUGIN
// RUN: nexus-rewrite --profile 'db::*' --options %{options} --compile g++ -Werror %s %{link}
// RUN: %{check} --check-prefixes=CHECK,REWRITER
// CHECK:         db::Shape::draw name()=circle
// CHECK-NEXT:    db::Shape::~Shape
// CHECK-NEXT:    db::again
// PLUGIN-NEXT:   db::any
// PLUGIN-NEXT:   db::any item.front()=1 size=4
// REWRITER-NEXT: db::any
// REWRITER-NEXT: db::any
// CHECK-NEXT:    db::bad
// CHECK-NEXT:    db::good item.front()=1 size=4
// CHECK-NEXT:    db::legacy item.kind=5 item.old=0
// CHECK-NEXT:    db::opaque

// A glob that names one function says why, and an attribute's path gets the compiler's error.
// RUN: %{cxx} -c %s -fplugin-arg-nexus-profile=db::bad -fplugin-arg-nexus-options=%{options} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXACT --implicit-check-not=error
// EXACT: warning: 'db::bad' gets no size=item.size(): a template on the path does not compile
// RUN: not %{cxx} -c %s -DATTRIBUTE 2>&1 | FileCheck %s --check-prefix=ATTRIBUTE
// ATTRIBUTE: error: no member named 'size' in 'Empty'
struct Empty {};
struct Rows {
  [[nodiscard]] int size() const { return 4; }
  int first = 1;
};

template <class T>
int size_of(const T& content) {
  return content.size();
}

template <class T>
struct Box {
  // These fail at the end of the file, and as soon as the path names them.
  [[nodiscard]] int size() const { return size_of(content); }
  [[nodiscard]] auto front() const {
#ifdef WARNS
    if (content.first > sizeof content) return 0;
#endif
    return content.first;
  }
  T content;
};

// The program never needs this class to be complete.
template <class T>
struct Handle {
  typename T::Id id;
};

struct Legacy {
  [[deprecated]] int old;
  volatile char port[4];
  static const int kind = 5;  // It has no definition.
};

namespace db {
void bad([[maybe_unused]] Box<Empty> item) {}
void good([[maybe_unused]] Box<Rows> item) {}
// Clang reports the error of an instance only once.
void again([[maybe_unused]] const Box<Empty>& item) {}
template <class Item>
void any([[maybe_unused]] Item item) {}
void opaque([[maybe_unused]] Handle<Empty>* item) {}
void legacy([[maybe_unused]] const Legacy& item) {}

struct Shape {
  virtual ~Shape() { asm volatile(""); }
  [[nodiscard]] virtual const char* name() const = 0;
  void draw() const {}
};
}  // namespace db

struct Circle : db::Shape {
  ~Circle() override { text = nullptr; }
  [[nodiscard]] const char* name() const override { return *text; }
  const char* circle = "circle";
  const char** text = &circle;
};

#ifdef ATTRIBUTE
[[nexus::profile("size=item.size()")]] void asked(Box<Empty> item) {}
#endif

int main() {
  db::bad({});
  db::good({});
  db::again({});
  db::any(Box<Rows>{});
  db::any(Box<Empty>{});
  db::opaque(nullptr);
  static Legacy legacy;
  db::legacy(legacy);
  Circle().draw();
}
