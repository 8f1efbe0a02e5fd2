// RUN: %{cxx} -fsyntax-only -Xclang -verify %s

[[nexus::profile]] int variable;     // expected-error {{nexus::profile applies only to functions}}
struct [[nexus::trace]] Record {};   // expected-error {{nexus::trace applies only to functions}}
[[nexus::trace]] void (*pointer)();  // expected-error {{applies only to functions}}
// expected-error@+1 {{applies only to functions}}
namespace [[nexus::trace]] space {}
void parameter([[nexus::trace]] int);          // expected-error {{applies only to functions}}
[[nexus::trace]] auto closure = [] {};         // expected-error {{applies only to functions}}
void on_type() [[nexus::trace]];               // expected-error {{types}}
void statement() { [[nexus::trace]] return; }  // expected-error {{statement}}

[[nexus::trace]] void deleted() = delete;  // expected-error {{cannot trace 'deleted': it is deleted}}
// expected-error@+1 {{cannot profile 'immediate': it is consteval}}
[[nexus::profile]] consteval int immediate() { return 1; }
[[nexus::trace, gnu::naked]] void naked() { asm("nop"); }       // expected-error {{it is naked}}
[[gnu::always_inline, nexus::profile]] inline void forced() {}  // expected-error {{it is always_inline}}
[[gnu::always_inline, nexus::trace]] inline void may_be_forced() {}

[[nexus::profile]] inline void forced_later();  // expected-error {{it is always_inline}}
[[gnu::always_inline]] inline void forced_later() {}

extern "C" void body() {}
[[nexus::trace, gnu::alias("body")]] void alias();  // expected-error {{it is only another name}}

struct Trivial {
  [[nexus::trace]] Trivial() = default;  // expected-error {{it is trivial}}
};

template <class T>
[[nexus::trace]] consteval T never_instantiated();  // expected-error {{it is consteval}}

[[nexus::profile("a.pb")]] void disagrees();    // expected-note {{the first one is here}}
[[nexus::profile("b.pb")]] void disagrees() {}  // expected-error {{attributes of 'disagrees' disagree}}

// expected-note@+2 {{the first one is here}}
// expected-error@+1 {{attributes of 'twice' disagree}}
[[nexus::trace("emit"), nexus::trace("none")]] void twice();

[[nexus::trace, nexus::profile("hz=10", "timing=off")]] void agrees();
[[nexus::trace("EmitWithTimestamp"), nexus::profile("timing=off", "hz=10")]] void agrees() {}

template <class T>
[[nexus::trace("emit")]] void general() {}
template <>
[[nexus::trace("none")]] void general<int>() {}

template <class T>
void defined() {}  // expected-note {{previous definition}}
template <class T>
[[nexus::trace]] void defined();  // expected-warning {{must precede definition}}

// expected-note@+2 {{did you mean 'nexus::profile'?}}
// expected-warning@+1 {{unknown attribute 'profile' ignored}}
[[profile]] void unscoped();
