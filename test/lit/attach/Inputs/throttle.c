// Preloaded into nexus, this makes up the contents of perf's rings. Of every four samples it keeps the first, and puts in
// place of the others the records that the kernel writes as it throttles an event and lets it go on.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct identity {
  uint32_t pid, tid;
  uint64_t time, event;
};

struct throttle {
  struct perf_event_header header;
  uint64_t time, event, stream;
  struct identity identity;
};

static struct ring {
  struct perf_event_mmap_page *real, *shown;
  size_t size;
} rings[1024];
static int ring_count;

static int is_perf_event(int descriptor) {
  char path[32];
  char target[32] = "";
  snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  return readlink(path, target, sizeof target - 1) > 0 && strcmp(target, "anon_inode:[perf_event]") == 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void* mmap(void* address, size_t size, int access, int flags, int descriptor, off_t offset) {
  __typeof__(&mmap) next = dlsym(RTLD_NEXT, "mmap");
  void* real = next(address, size, access, flags, descriptor, offset);
  if (real == MAP_FAILED || !is_perf_event(descriptor)) return real;
  // Nexus gets a second view of the made-up ring, and may unmap that while this one is still written.
  void* shown = next(NULL, size, access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  rings[ring_count] = (struct ring){real, shown, size - (size_t)getpagesize()};
  __atomic_fetch_add(&ring_count, 1, __ATOMIC_RELEASE);
  return mremap(shown, 0, size, MREMAP_MAYMOVE);
}

static char* byte_at(struct perf_event_mmap_page* control, size_t size, uint64_t position) {
  return (char*)control + getpagesize() + (position & (size - 1));
}

// Records are made of whole words.
static void take(struct ring* ring, void* to, size_t size) {
  for (size_t at = 0; at < size; at += 8)
    memcpy((char*)to + at, byte_at(ring->real, ring->size, ring->real->data_tail + at), 8);
}

static void show(struct ring* ring, const void* record, size_t size) {
  const uint64_t head = ring->shown->data_head;
  for (size_t at = 0; at < size; at += 8)
    memcpy(byte_at(ring->shown, ring->size, head + at), (const char*)record + at, 8);
  __atomic_store_n(&ring->shown->data_head, head + size, __ATOMIC_RELEASE);
}

static void pass_on(struct ring* ring) {
  static unsigned samples;
  static struct {
    struct perf_event_header header;
    struct identity identity;
    char rest[1 << 16];
  } record;
  while (ring->real->data_tail < __atomic_load_n(&ring->real->data_head, __ATOMIC_ACQUIRE)) {
    take(ring, &record, sizeof record.header);
    take(ring, &record, record.header.size);
    __atomic_fetch_add(&ring->real->data_tail, record.header.size, __ATOMIC_RELEASE);
    const unsigned place = record.header.type == PERF_RECORD_SAMPLE ? samples++ % 4 : 0;
    const struct identity of = record.identity;
    const struct throttle throttle = {
        {place == 1 ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE, 0, sizeof throttle},
        of.time,
        of.event,
        of.event,
        of};
    if (place == 0) show(ring, &record, record.header.size);
    if (place % 2 == 1) show(ring, &throttle, sizeof throttle);
  }
}

// The thread that empties the rings waits here between its rounds.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int ppoll(struct pollfd* descriptors, nfds_t count, const struct timespec* timeout, const sigset_t* mask) {
  __typeof__(&ppoll) next = dlsym(RTLD_NEXT, "ppoll");
  const struct timespec moment = {0, 2000000};
  const int result = next(descriptors, count, timeout ? &moment : timeout, mask);
  for (int ring = 0; ring < __atomic_load_n(&ring_count, __ATOMIC_ACQUIRE); ++ring) pass_on(&rings[ring]);
  return result;
}
