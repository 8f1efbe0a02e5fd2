// RUN: %{cxx} -fsyntax-only -Xclang -verify %s
// RUN: %{cxx} -fsyntax-only -Xclang -verify %s -fplugin-arg-nexus-disable
const char* const kName = "x.pb";

[[nexus::profile("a.pb", "hz=20000", "threads=caller", "clock=wall", "slower_than=1.5ms")]] void all();
[[nexus::profile(u8"./n=5.%p.pb"), nexus::trace("EmitWithTimestamp")]] void spellings();
[[using nexus: profile(), trace()]] void none();

// expected-error@+1 {{string literals, such as "out.pb"}}
[[nexus::profile(kName)]] void variable();
// expected-error@+1 {{string literals, such as "timestamp", "emit" or "none"}}
__attribute__((nexus_trace(emit))) void identifier();
// expected-error@+1 {{string literals}}
[[nexus::profile("a.pb", 100)]] void number();
// expected-error@+1 {{string literals}}
[[nexus::profile(L"a.pb")]] void wide();

// expected-error@+1 {{expected timestamp, emit or none; did you mean 'timestamp'?}}
[[nexus::trace("timestamps")]] void mode();
// expected-error@+1 {{and after that only label=PATH}}
[[nexus::trace("emit", "none")]] void two_modes();
// expected-error@+1 {{did you mean 'threads'?}}
[[nexus::profile("thread=all")]] void key();
// expected-error@+1 {{expected cpu or wall; did you mean 'wall'?}}
[[nexus::profile("clock=wal")]] void value();
// expected-error@+1 {{20000}}
[[nexus::profile("hz=0")]] void range();
// expected-error@+1 {{unknown placeholder '%s'}}
[[nexus::profile("%s.pb")]] void placeholder();
// expected-error@+1 {{is not a file name}}
[[nexus::profile("a\0b")]] void zero_byte();

// The error is at the argument that is wrong.
[[nexus::profile("a.pb",        //
                 "timing=off",  // expected-error {{slower_than}}
                 "slower_than=1ms")]] void
contradiction();
