// An answer by the wall clock has the wakers of waits, though no function asks for them.
// RUN: %{cxx} -O2 %s %{link} && %{client}/wakers.py && %{judge} answer.pb.gz
// EXPECT: ms("produce", "[woken by]", "consume", waker="producer") > 0.6 * ms("consume") > 300
// EXPECT: near(ms(thread="producer"), ms(thread="consumer"), 0.1)
#include <pthread.h>
#include <semaphore.h>

#include <iostream>
#include <thread>

#include "truth.h"

sem_t items;

OWN_FRAME void produce() { usleep(40'000); }
OWN_FRAME void consume() { sem_wait(&items); }

int main() {
  sem_init(&items, 0, 0);
  std::thread([] {
    pthread_setname_np(pthread_self(), "producer");
    for (;;) produce(), sem_post(&items);
  }).detach();
  std::thread([] {
    pthread_setname_np(pthread_self(), "consumer");
    for (;;) consume();
  }).detach();
  std::cout << getpid() << '\n' << std::flush;
  std::cin.get();
}
