// Locks that share a name stay apart: in two files, in two files of one name, and in a library.
// RUN: mkdir -p x y && cp %s cache.cpp && cp %s x/util.cpp && cp %s y/util.cpp
// RUN: %{cxx} -O2 -DPART=in_library -fPIC -shared cache.cpp -o libpart.so && %{cxx} -O2 -DPART=in_plugin -fPIC -shared cache.cpp -o libplugin.so
// RUN: %{cxx} -O2 -DPART=in_x -c x/util.cpp -o x.o && %{cxx} -O2 -DPART=in_y -c y/util.cpp -o y.o
// RUN: %{cxx} -O2 %s x.o y.o ./libpart.so ./libplugin.so %{link} && ./a.out && %{judge} contend.pb
// EXPECT: all(ms(lock=name, holder=holder) > 20 and {each.labels.get("holder", holder) for each in select(lock=name)} == {holder} for name, holder in [("state (namesakes.cpp)", "main"), ("state (util.cpp)", "x"), ("state (util.cpp #2)", "y"), ("state", "library"), ("state in libplugin.so", "plugin")])
#include <pthread.h>

static pthread_mutex_t state = PTHREAD_MUTEX_INITIALIZER;

#ifdef PART
pthread_mutex_t* PART() { return &state; }
#else
#include <latch>
#include <thread>

#include "truth.h"

pthread_mutex_t* in_x();
pthread_mutex_t* in_y();
pthread_mutex_t* in_library();
pthread_mutex_t* in_plugin();

[[nexus::profile("locks=on")]] OWN_FRAME void contend(const char* name, pthread_mutex_t* mutex) {
  std::latch is_held(1);
  const std::jthread holder([&] {
    pthread_setname_np(pthread_self(), name);
    pthread_mutex_lock(mutex);
    is_held.count_down();
    usleep(150'000);
    pthread_mutex_unlock(mutex);
  });
  is_held.wait();
  pthread_mutex_lock(mutex);
  pthread_mutex_unlock(mutex);
}

int main() {
  contend("main", &state);
  contend("x", in_x());
  contend("y", in_y());
  contend("library", in_library());
  contend("plugin", in_plugin());
}
#endif
