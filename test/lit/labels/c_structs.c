// Labels in C, from globs and from calls. A function that lacks the parameter has no such label.
// DEFINE: %{options} = all.pb,label=query->table->name,label=query->kind,label=text,label=note->text,label=copy.text,size=query->rows
// DEFINE: %{flags} = -O2 %{includes} -Wall -Wextra -Werror %s %{link}
// DEFINE: %{check} = ./a.out && %{python} %S/Inputs/show.py all.pb | FileCheck %s --match-full-lines
// RUN: %{cc} %{flags} -fplugin-arg-nexus-profile='db_*' '-fplugin-arg-nexus-options=%{options}' && %{check}
// RUN: nexus-rewrite --profile 'db_*' --options '%{options}' --compile gcc -Wdeclaration-after-statement %{flags} && %{check}
// CHECK:      db_close
// CHECK-NEXT: db_late shard=-3 table=orders size=7
// CHECK-NEXT: db_note copy.text=h note->text=hello
// CHECK-NEXT: db_parse text=select 1
// CHECK-NEXT: db_run query->kind=INSERT query->table->name=users size=40
// CHECK-NEXT: db_run query->kind=SELECT query->table->name=[null] size=0
// CHECK-NEXT: db_run query->kind=[null] query->table->name=[null]

// Where the glob is the function's name, a path that goes wrong after its start gets a warning.
// RUN: %{cc} -fsyntax-only %s -fplugin-arg-nexus-profile=db_run '-fplugin-arg-nexus-options=label=query->row' 2>&1 | FileCheck %s --check-prefix=WARNS
// WARNS: warning: 'db_run' gets no label=query->row: 'query' has no member 'row'; did you mean 'rows'?

// RUN: gcc -DNEXUS_DISABLE -Wall -Wextra -Werror %{includes} %s && ./a.out
#include <nexus/nexus.h>
#include <stdlib.h>
#include <string.h>

struct table {
  char name[16];
};
struct query {
  enum { SELECT, INSERT } kind;
  struct table* table;
  union {
    unsigned rows;
  };
};
// Its text goes on past its end, though not in a copy.
struct note {
  char kind;
  char text[1];
};

int db_note(const struct note* note, struct note copy) { return note->kind + copy.kind; }
int db_run(const struct query* query) {
  const int is_there = !!query;
  return is_there;
}
int db_parse(const char* text) { return text[0]; }
int db_close(double text) { return text > 0; }
void db_late(void) {
  nexus_label("table", "orders");
  nexus_label_int("shard", -3);
  nexus_size(7);
}

int main(void) {
  struct table users = {"users"};
  const struct query insert = {INSERT, &users, {40}};
  /* NOLINTNEXTLINE(modernize-use-nullptr) */
  const struct query select = {SELECT, 0, {0}};
  struct note* note = memcpy(malloc(16), "\0hello", 7);
  db_note(note, *note);
  free(note);
  db_late();
  /* NOLINTNEXTLINE(modernize-use-nullptr) */
  return db_run(&insert) + db_run(&select) + db_run(0) + db_parse("select 1") + db_close(0) != 2 + 's';
}
