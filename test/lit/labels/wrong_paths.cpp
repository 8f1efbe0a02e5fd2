// RUN: %{cxx} -fsyntax-only -Xclang -verify %s
// RUN: %{cxx} -fsyntax-only %s -DSYNTAX -Xclang -verify=syntax
#ifdef SYNTAX
// syntax-error@+1 {{label: '[0]' cannot follow 'rows'; a path goes on by .name, ->name and calls without arguments}}
[[nexus::profile("label=rows[0]")]] void indexed(int* rows);
// syntax-error@+1 {{does not begin with the name of a parameter}}
[[nexus::profile("size=")]] void empty();
// syntax-error@+1 {{a function has one size at most}}
[[nexus::profile("size=a", "size=b")]] void two(int a, int b);
// syntax-error@+1 {{'label=a' is given twice}}
[[nexus::trace("label=a", "label=a")]] void twice(int a);
// syntax-error@+1 {{did you mean 'label'?}}
[[nexus::profile("lable=a")]] void misspelt(int a);
#else
struct Unknown;
struct Rows {
  [[nodiscard]] int size() const;
};
class Request {
 public:
  int next();
  Request* parent;
  Rows rows;
  double weight;
  const char* path;

  // expected-error@+1 {{a member has no value yet as a constructor begins}}
  [[nexus::profile("label=path")]] Request() {}
  // expected-error@+1 {{a member function may need a derived class, which is gone as a destructor begins}}
  [[nexus::profile("label=this->name()")]] ~Request() {}
  [[nodiscard]] const char* name() const;
  // expected-error@+1 {{has no parameter or member 'secre'; did you mean 'secret'?}}
  [[nexus::profile("label=secre")]] void method() {}

 private:
  int secret;
};

// expected-error@+1 {{nexus::profile: label=reqest.path: 'a' has no parameter 'reqest'; did you mean 'request'?}}
[[nexus::profile("label=reqest.path")]] void a(Request& request) {}
// expected-error@+1 {{nexus::trace: label=r.parent->pth: 'r.parent' has no member 'pth'; did you mean 'path'?}}
[[nexus::trace("label=r.parent->pth")]] void b(Request& r) {}
// expected-error@+1 {{'r.parent' is a pointer; did you mean '->path'?}}
[[nexus::profile("label=r.parent.path")]] void c(Request& r) {}
// expected-error@+1 {{'r' has type 'Request', which is no pointer; did you mean '.path'?}}
[[nexus::profile("label=r->path")]] void d(Request& r) {}
// expected-error@+1 {{'next' of 'r' cannot be called: it must be const}}
[[nexus::profile("label=r.next()")]] void e(Request& r) {}
// expected-error@+1 {{'secret' of 'r' is not accessible here}}
[[nexus::profile("label=r.secret")]] void f(Request& r) {}
// expected-error@+1 {{'r.weight' has type 'double', and a label is an integer}}
[[nexus::profile("label=r.weight")]] void g(Request& r) {}
// expected-error@+1 {{and a size is an integer; did you mean 'r.rows.size()'?}}
[[nexus::profile("size=r.rows")]] void h(Request& r) {}
// expected-error@+1 {{'size' is a function; did you mean 'size()'?}}
[[nexus::profile("size=r.rows.size")]] void i(Request& r) {}
// expected-error@+1 {{which is incomplete here}}
[[nexus::profile("label=u->id")]] void j(Unknown* u) {}

template <class T>
[[nexus::profile("label=itm")]] void unused(T item) {}  // expected-error {{did you mean 'item'?}}
template <class T>
// expected-error@+1 {{'item' has type 'int', which has no member 'size'}}
[[nexus::profile("size=item.size()")]] void used(T item) {}
void user() {
  used(Rows());
  used(1);  // expected-note {{in the instance that is used here}}
}
#endif
