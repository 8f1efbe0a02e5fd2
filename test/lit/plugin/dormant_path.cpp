// A dormant point saves no register and moves no argument, on either architecture.
// RUN: %{cxx} -O2 -S %s -o - --target=x86_64-linux-gnu -fno-asynchronous-unwind-tables -fno-exceptions | FileCheck %s --check-prefix=X86
// RUN: %{cxx} -O2 -S %s -o - --target=aarch64-linux-gnu -fno-asynchronous-unwind-tables -fno-exceptions | FileCheck %s --check-prefix=ARM

[[nexus::trace("none")]] long sum(long a, long b, long c, long d) { return a + (b * c) + d; }

// X86-LABEL: _Z3sumllll:
// X86-NOT: {{push|call|mov.*\(%r[sb]p\)}}
// X86: retq

// ARM-LABEL: _Z3sumllll:
// ARM-NOT: {{x2[0-8]|x19|bl}}
// ARM: ret
