// A calculator whose trace shows how an expression is parsed: calculator '2*(3+4)' '1/0'
#include <cctype>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string_view>

namespace calc {

// Dormant: too fine for every day, but NEXUS_OPTIONS can wake it without a rebuild.
[[nexus::trace("none")]] bool accept(std::string_view& text, char symbol) {
  if (!text.starts_with(symbol)) return false;
  text.remove_prefix(1);
  return true;
}

[[nexus::trace("emit")]] double divide(double dividend, double divisor) {
  if (divisor == 0) throw std::domain_error("division by zero");
  return dividend / divisor;
}

[[nexus::trace("emit")]] double number(std::string_view& text) {
  const auto at_digit = [&] {
    return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  };
  if (!at_digit()) throw std::invalid_argument("expected a number");
  double value = 0;
  for (; at_digit(); text.remove_prefix(1)) value = (value * 10) + (text[0] - '0');
  return value;
}

double sum(std::string_view& text);

double factor(std::string_view& text) {
  if (!accept(text, '(')) return number(text);
  const double value = sum(text);
  if (!accept(text, ')')) throw std::invalid_argument("expected ')'");
  return value;
}

double product(std::string_view& text) {
  double value = factor(text);
  while (true) {
    if (accept(text, '*')) {
      value *= factor(text);
    } else if (accept(text, '/')) {
      value = divide(value, factor(text));
    } else {
      return value;
    }
  }
}

[[nexus::trace("emit")]] double sum(std::string_view& text) {
  double value = product(text);
  while (text.starts_with('+') || text.starts_with('-')) {
    const bool adds = accept(text, '+') || !accept(text, '-');
    value += adds ? product(text) : -product(text);
  }
  return value;
}

}  // namespace calc

[[nexus::trace]] double evaluate(std::string_view text) {
  const double value = calc::sum(text);
  if (!text.empty()) throw std::invalid_argument("expected an operator");
  return value;
}

int main(int argc, char** argv) {
  for (const char* expression : std::span(argv, static_cast<size_t>(argc)).subspan(1)) {
    try {
      std::fprintf(stderr, "%s = %g\n", expression, evaluate(expression));
    } catch (const std::logic_error& error) {
      std::fprintf(stderr, "%s: %s\n", expression, error.what());
    }
  }
}
