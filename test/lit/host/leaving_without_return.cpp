// Scopes close however they are left, and what runs afterwards is outside.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for how in longjmp deep_longjmp pthread_exit cancel throw musttail exit; do \
// RUN:   rm -f leave.pb && ./a.out $how && %{judge} leave.pb || exit; done
// EXPECT: stat("calls") == 3 and near(ms("inside"), 90, 0.2)
// Only a whole stack shows that a covered frame is gone, and the collector finishes the first few.
// EXPECT: ms("afterwards") == ms("afterwards_deeper") < 30
// A main thread that leaves first must not keep the process alive through the watcher.
// RUN: NEXUS_OPTIONS=clock=wall timeout 60 ./a.out main_exits && %{judge} leave.pb MAIN
// MAIN: stat("calls") == 1
#include <pthread.h>

#include <csetjmp>
#include <string_view>

#include "truth.h"

std::string_view how;
jmp_buf target;

OWN_FRAME void inside() { burn(30); }
OWN_FRAME void afterwards() { burn(30); }

// Its frame covers those that longjmp has left, without overwriting them.
OWN_FRAME void afterwards_deeper() {
  char untouched[4096];
  asm volatile("" : : "r"(untouched) : "memory");
  afterwards();
}

[[nexus::profile]] void leave() {
  static int calls = 0;
  inside();
  if (how.ends_with("longjmp")) longjmp(target, 1);
  if (how == "pthread_exit" || how == "main_exits") pthread_exit(nullptr);
  if (how == "cancel" && pthread_cancel(pthread_self()) == 0) pthread_testcancel();
  if (how == "throw") throw 1;
  if (how == "exit" && ++calls == 3) exit(0);
  if (how == "musttail") [[clang::musttail]]
    return afterwards();
}

OWN_FRAME void descend(int depth) { depth == 0 ? leave() : descend(depth - 1); }

void* attempt(void* /*unused*/) {
  try {
    if (setjmp(target) == 0) descend(how == "deep_longjmp" ? 20 : 0);
  } catch (int) {
    afterwards();
  }
  if (how == "deep_longjmp") afterwards_deeper();
  return nullptr;
}

int main(int /*argc*/, char** argv) {
  how = argv[1];
  for (int i = 0; i < 3; ++i) {
    pthread_t thread{};
    if (how == "pthread_exit" || how == "cancel") {
      REQUIRE(pthread_create(&thread, nullptr, attempt, nullptr) == 0 && pthread_join(thread, nullptr) == 0);
    } else {
      attempt(nullptr);
    }
    afterwards();
  }
}
