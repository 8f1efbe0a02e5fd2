// Each construction and destruction is one call, whichever variants the ABI emits and however they are merged.
// RUN: %{check_calls} %s %{cxx} %{link}
// RUN: %{check_calls} %s %{cxx} %{link} -Xclang -mno-constructor-aliases
#include <new>

#include "both.h"

volatile int effects = 0;

struct Plain {
  BOTH Plain();  // calls: 4 Plain::Plain()
  // It delegates, which is a call of the other too.
  BOTH explicit Plain(int) : Plain() {}   // calls: 1 Plain::Plain(int)
  BOTH virtual ~Plain() { effects = 1; }  // calls: 4 Plain::~Plain
};
Plain::Plain() { effects = 2; }

// An optimizing Clang would replace this destructor by its base's.
struct EmptyBody : Plain {
  BOTH ~EmptyBody() override;
};
// NOLINTNEXTLINE(modernize-use-equals-default)
EmptyBody::~EmptyBody() {}  // calls: 2 EmptyBody::~EmptyBody

struct Root {
  ~Root() { effects = 3; }
};
template <class T>
struct EmptyInTemplate : Root {
  // NOLINTNEXTLINE(modernize-use-equals-default)
  BOTH ~EmptyInTemplate() {}  // calls: 1 EmptyInTemplate::~EmptyInTemplate
};
struct Defaulted : Root {
  BOTH ~Defaulted() = default;  // calls: 1 Defaulted::~Defaulted
};

// With a virtual base, the variants for a whole object and for a base differ.
struct Middle : virtual Root {
  BOTH Middle() { effects = 4; }           // calls: 3 Middle::Middle
  BOTH virtual ~Middle() { effects = 5; }  // calls: 3 Middle::~Middle
};
struct Bottom : Middle {};

struct Variadic {
  BOTH explicit Variadic(int, ...) { effects = 6; }  // calls: 2 Variadic::Variadic
};
struct FromVariadic : Variadic {
  FromVariadic() : Variadic(1, 2) {}
};

struct Guarded {
  BOTH ~Guarded() try { effects = 7; } catch (...) {
    return;
  }  // calls: 2 Guarded::~Guarded
};
struct FromGuarded : Guarded {};

struct SelfDeleting {
  BOTH virtual ~SelfDeleting() { effects = 8; }  // calls: 1 SelfDeleting::~SelfDeleting
  void operator delete(SelfDeleting* self, std::destroying_delete_t) {
    self->SelfDeleting::~SelfDeleting();
    ::operator delete(self);
  }
};

template <class T, class Base = T>
void make_and_delete() {
  Base* volatile object = new T;
  delete object;
}

int main() {
  const Plain delegating(1);
  make_and_delete<Plain>();
  make_and_delete<EmptyBody, Plain>();
  const EmptyBody empty;
  const EmptyInTemplate<int> in_template;
  const Defaulted defaulted;
  const Middle middle;
  make_and_delete<Middle>();
  make_and_delete<Bottom, Middle>();
  const Variadic variadic(1, 2, 3);
  const FromVariadic from_variadic;
  const Guarded guarded;
  const FromGuarded from_guarded;
  make_and_delete<SelfDeleting>();
}
