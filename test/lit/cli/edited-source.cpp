// A source that was edited between the build and the run is marked, though it is older than the profile.
// RUN: cp %s app.cpp && touch -d '2 hours ago' app.cpp && %{cxx} -O2 -g app.cpp %{link} -o app && ./app
// RUN: nexus list work work.pb > list.txt && grep 'burn(50)' list.txt && not grep 'has changed' list.txt
// RUN: touch -d '3 hours ago' app && nexus list work work.pb | grep 'app.cpp has changed since the build'

#include "truth.h"

[[nexus::profile]] void work() { burn(50); }

int main() { work(); }
