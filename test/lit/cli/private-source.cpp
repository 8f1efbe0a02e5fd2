// A page is no more readable than the source in it.
// RUN: umask 022 && mkdir sources && cp %s sources/app.cpp && chmod 644 sources/app.cpp
// RUN: %{cxx} -O2 -g $PWD/sources/app.cpp %{link} && ./a.out && test $(stat -c %%a work.html) = 644
// DEFINE: %{mode} = nexus flame other.pb -o page.html && grep -q 'the secret' page.html && stat -c %%a page.html | grep -x
// RUN: %{mode} 644
// RUN: chmod 640 sources/app.cpp && %{mode} 640
// RUN: chmod 600 sources/app.cpp && %{mode} 600 && ./a.out && test $(stat -c %%a work.html) = 600
// RUN: nexus flame --no-source other.pb -o bare.html && test $(stat -c %%a bare.html) = 644
// A private folder guards the source too, and a page inside it.
// RUN: rm page.html && chmod 644 sources/app.cpp && chmod 700 sources && %{mode} 600
// RUN: nexus flame other.pb -o sources/page.html && test $(stat -c %%a sources/page.html) = 644
// RUN: %if root %{ rm page.html && chmod 755 sources && chmod 640 sources/app.cpp && chgrp 65534 sources/app.cpp && %{mode} 600 %}
#include "truth.h"

[[nexus::profile("other.pb")]] OWN_FRAME void other() {
  burn(50);  // the secret
  spin(1);
}

[[nexus::profile("work.html")]] void work() { other(); }

int main() { work(); }
