// A glob's template has the label in those instances that have the path.
// DEFINE: %{check} = ./a.out && %{python} %S/Inputs/show.py all.pb | FileCheck %s --match-full-lines
// RUN: %{cxx} -O2 %s %{link} -fplugin-arg-nexus-profile='db::*' -fplugin-arg-nexus-options=all.pb,label=item.id,label=id && %{check}
// RUN: nexus-rewrite --profile 'db::*' --options all.pb,label=item.id,label=id --compile g++ -O2 %s %{link} && %{check}
// CHECK:      db::Table::count id=8
// CHECK-NEXT: db::store
// CHECK-NEXT: db::store item.id=5

// RUN: not %{cxx} -c %s -DBOX -fplugin-arg-nexus-profile='db::*' '-fplugin-arg-nexus-options=size=item.size()' 2>&1 | FileCheck %s --check-prefix=BOX
// BOX: error: no member named 'size' in 'Row'
// BOX: note: Nexus uses this code to read the option size=item.size() in 'db::store'
template <class T>
struct Box {
  [[nodiscard]] int size() const { return content.size(); }
  T content;
};

struct Row {
  int id;
};

namespace db {
template <class Item>
void store(Item item) {
  asm volatile("" : : "m"(item));
}
template <class Id>
struct Table {
  void count() const { asm volatile(""); }
  Id id;
};
}  // namespace db

int main() {
  db::store(Row{5});
  db::store(1.5);
#ifdef BOX
  db::store(Box<Row>{});
#endif
  db::Table<long>{8}.count();
}
