#include <string>
#include <vector>

std::vector<std::string>& words = *new std::vector<std::string>;

[[gnu::noinline]] void add_word(size_t length) {
  words.emplace_back(length, 'x');  // The line that allocates.
}

[[nexus::profile("memory=all")]] void load(int count) {
  for (int i = 0; i < count; ++i) add_word(1023);
  if (count > 100) words.pop_back();
}

int main(int count, char** /*arguments*/) {
  words.reserve(1000);
  load(100);
  load(count > 1 ? 101 : 100);
}
