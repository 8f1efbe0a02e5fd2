// A glob's template has the label in those instances that have the path.
// DEFINE: %{check} = ./a.out && %{python} %S/Inputs/show.py all.pb | FileCheck %s --match-full-lines
// RUN: %{cxx} -O2 %s %{link} -fplugin-arg-nexus-profile='db::*' -fplugin-arg-nexus-options=all.pb,label=item.id,label=id && %{check}
// RUN: nexus-rewrite --profile 'db::*' --options all.pb,label=item.id,label=id --compile g++ -O2 %s %{link} && %{check}
// CHECK:      db::Table::count id=8
// CHECK-NEXT: db::store
// CHECK-NEXT: db::store item.id=5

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
  db::Table<long>{8}.count();
}
