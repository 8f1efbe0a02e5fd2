// A check against a misspelt name would hold for any profile.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{judge} work.pb
// EXPECT: ms("outside") == 0 and ms("[lost]") == 0 and ms(scope="other") == 0 and ms("out*") == 0
// RUN: not %{judge} work.pb NAME && not %{judge} work.pb MARKER && not %{judge} work.pb LABEL && not %{judge} work.pb VALUE
// NAME: ms("outsid") == 0
// MARKER: ms("[lots]") == 0
// LABEL: ms(scopes="other") == 0
// VALUE: ms(scope="others") == 0
#include "truth.h"

[[nexus::profile]] void work() { burn(20); }
OWN_FRAME void outside() { burn(20); }

int main() {
  outside();
  work();
}
