// The spellings are those that GCC 12 and Clang 19 and 22 print.
#include "probe/sites/pretty_name.h"

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

namespace nexus::probe {
namespace {

std::string name_in(std::string_view pretty) {
  NameText name;
  append_qualified_name(name, pretty);
  return std::string(name.view());
}

void expect_name(std::string_view name, std::initializer_list<std::string_view> spellings) {
  for (const std::string_view pretty : spellings) EXPECT_EQ(name_in(pretty), name) << pretty;
}

TEST(PrettyName, DropsParametersAndTemplateArguments) {
  expect_name("main", {"int main()", "main"});
  expect_name("ns::Box::get", {"const T* ns::Box<T, N>::get(U) const & [with U = double; T = int; int N = 0]",
                               "const T *ns::Box<int>::get(U) const & [T = int, N = 0, U = double]"});
  expect_name("ns::Box::~Box", {"ns::Box<T, N>::~Box() [with T = void (*)(int); int N = 3]",
                                "ns::Box<void (*)(int), 3>::~Box() [T = void (*)(int), N = 3]"});
  expect_name("call",
              {"void call(F) [with F = main()::<lambda()>]", "void call(F) [F = (lambda at p.cpp:28:121)]"});
}

TEST(PrettyName, DropsAnonymousNamespaces) {
  expect_name("A::f", {"static long unsigned int {anonymous}::A::f()",
                       "static unsigned long (anonymous namespace)::A::f()"});
  expect_name("f", {"{anonymous}::A {anonymous}::f()", "A (anonymous namespace)::f()"});
}

TEST(PrettyName, DropsAnyReturnType) {
  expect_name("f",
              {"void (* f(int))(char)", "void (*f(int))(char)", "int (& f())[3]", "int (&f())[3]",
               "int ns::Box<int>::* f()", "void (ns::Box<int>::* f())(int)", "void (ns::Box<int>::*f())(int)",
               "decltype(auto) f(T) [T = int]", "decltype (t->x) f(T) [with T = S*; decltype (t->x) = int]",
               "<dependent type> f(T) [T = S *]", "typename If<(N > 1)>::type f() [N = 2]",
               "typename If<(N < 1)>::type f() [N = 2]", "void f(int S::*)"});
}

TEST(PrettyName, KeepsOperators) {
  for (const std::string name : {"<", "<<", "()", "[]", "->", " new[]", " const char *"}) {
    EXPECT_EQ(name_in("T ns::Box<int>::operator" + name + "(U) const [T = int]"), "ns::Box::operator" + name);
  }
  expect_name("operator\"\"_km", {"int operator\"\"_km(unsigned long long)"});
}

TEST(PrettyName, NamesLambdasAlikeForAllCompilers) {
  expect_name("lambda", {"<lambda(int)>", "auto (anonymous class)::operator()(int) const"});
  expect_name("S::m::lambda", {"S::m() const::<lambda()>", "auto S::m()::(lambda)::operator()() const",
                               "auto S::m()::(anonymous class)::operator()() const"});
  expect_name("S::operator()::lambda",
              {"S::operator()()::<lambda()>", "auto S::operator()()::(anonymous class)::operator()() const"});
  expect_name("main::lambda", {"main()::<lambda(auto:1)> mutable [with auto:1 = int]",
                               "auto main()::(anonymous class)::operator()(auto) [auto:1 = int]"});
  expect_name("main::lambda::lambda",
              {"main()::<lambda(auto:1)> mutable::<lambda()>",
               "auto main()::(lambda)::operator()(int)::(lambda)::operator()() const"});
}

TEST(PrettyName, KeepsLocalClasses) {
  expect_name("S::m::L::f", {"void S::m() const::L::f()", "void S::m()::L::f()"});
  expect_name("main::lambda::L::f",
              {"void main()::<lambda()>::L::f()", "void main()::(anonymous class)::operator()()::L::f()"});
}

TEST(PrettyName, AppendsAndNeverGivesNothing) {
  NameText name;
  append_qualified_name(name << "in ", "void ns::f()");
  EXPECT_EQ(name.view(), "in ns::f");
  const std::string_view whole =
      "auto ns::Box<void (*)(int)>::operator()()::(lambda)::operator()() [T = int]";
  for (size_t size = 1; size <= whole.size(); ++size) EXPECT_NE(name_in(whole.substr(0, size)), "");
}

}  // namespace
}  // namespace nexus::probe
