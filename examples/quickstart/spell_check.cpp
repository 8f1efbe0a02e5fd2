// A spell checker that is slower than it should be. One attribute shows why.
#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <regex>
#include <string>
#include <tuple>
#include <vector>

using Dictionary = std::map<std::string, int>;  // how common each word is

std::vector<std::string> split_into_words(const std::string& line) {
  const std::regex word("[a-z]+");
  return {std::sregex_token_iterator(line.begin(), line.end(), word), {}};
}

bool is_known(const std::string& word, const Dictionary& dictionary) { return dictionary.contains(word); }

size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector<std::vector<size_t>> cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
  for (size_t i = 0; i <= from.size(); ++i) {
    for (size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const size_t replace = cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      cost[i][j] = std::min({replace, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
    }
  }
  return cost.back().back();
}

struct Candidate {
  size_t distance;
  int rarity;
  std::string word;
  bool operator<(const Candidate& other) const {
    return std::tie(distance, rarity, word) < std::tie(other.distance, other.rarity, other.word);
  }
};

std::string suggest(const std::string& typo, const Dictionary& dictionary) {
  std::vector<Candidate> candidates;
  candidates.reserve(dictionary.size());
  for (const auto& [word, uses] : dictionary) candidates.push_back({edit_distance(typo, word), -uses, word});
  std::sort(candidates.begin(), candidates.end());
  return candidates.front().word;
}

[[nexus::profile]] std::vector<std::string> correct_line(const std::string& line,
                                                         const Dictionary& dictionary) {
  std::vector<std::string> words = split_into_words(line);
  for (std::string& word : words) {
    if (!is_known(word, dictionary)) word = suggest(word, dictionary);
  }
  return words;
}

// The language is made up, so that the example needs no input.
std::string invent_word(std::mt19937& random) {
  const std::string consonants = "bdgklmnprst";
  const std::string vowels = "aeiou";
  std::string word;
  for (auto syllables = 2 + (random() % 3); syllables > 0; --syllables) {
    word += {consonants[random() % consonants.size()], vowels[random() % vowels.size()]};
  }
  return word;
}

int main() {
  std::mt19937 random(1);
  std::vector<std::string> language(5'000);
  Dictionary dictionary;
  for (std::string& word : language) ++dictionary[word = invent_word(random)];

  constexpr int kLines = 40'000;
  int typos = 0;
  int mended = 0;
  for (int number = 0; number < kLines; ++number) {
    std::vector<std::string> meant(10);
    std::string line;
    for (std::string& word : meant) line += (word = language[random() % language.size()]) + ' ';
    const bool has_typo = number % 100 == 0;
    if (has_typo) line[1] = 'y';
    const bool is_right = correct_line(line, dictionary) == meant;
    typos += has_typo ? 1 : 0;
    mended += has_typo && is_right ? 1 : 0;
  }
  std::printf("checked %d lines and mended %d of %d typos\n", kLines, mended, typos);
}
