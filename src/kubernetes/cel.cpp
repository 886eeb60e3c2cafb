#include "kubernetes/cel.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "codec/text.hpp"
#include "kubernetes/cel_values.hpp"

namespace weir::kubernetes {
namespace {

using Term = std::function<Json(const Json& device)>;

/// Each may add a level to the evaluation.
constexpr std::size_t most_tokens = 1000;

std::vector<std::string> tokens_of(const std::string& expression) {
  static const RE2 blank(R"((?:\s|//[^\n]*)*)");
  static const RE2 token(
      R"cel((r"[^"\n]*"|r'[^'\n]*'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\w+|&&|\|\||[=!<>]=|\S))cel");
  std::vector<std::string> tokens;
  re2::StringPiece left{expression};
  for (std::string one; RE2::Consume(&left, blank) && RE2::Consume(&left, token, &one);) {
    tokens.push_back(one);
  }
  if (tokens.size() > most_tokens || !left.empty()) {
    throw Unusable{fmt::format("it has more than {} words and signs", most_tokens)};
  }
  return tokens;
}

bool truth_of(const Json& value) {
  if (!value.is_boolean()) {
    throw Unusable{"a " + std::string{value.type_name()} + " is used as true or false"};
  }
  return value.get<bool>();
}

Term constant(Json value) {
  return [value = std::move(value)](const Json&) { return value; };
}

/// A side that is `decisive` settles it, even if the other fails.
Term either_way(Term left, Term right, bool decisive) {
  return [left = std::move(left), right = std::move(right), decisive](const Json& device) -> Json {
    try {
      if (truth_of(left(device)) == decisive) {
        return decisive;
      }
    } catch (const Unusable&) {
      if (truth_of(right(device)) != decisive) {
        throw;
      }
      return decisive;
    }
    return truth_of(right(device));
  };
}

bool relates(const std::string& relation, const Json& left, const Json& right) {
  if (relation == "in") {
    if (!right.is_structured()) {
      throw Unusable{"'in' needs a list or a map"};
    }
    return right.is_object() ? right.contains(text(left)) : std::ranges::count(right, left) > 0;
  }
  if (relation == "==" || relation == "!=") {
    return (left == right) == (relation == "==");
  }
  const int order = order_of(left, right);
  return order == 0 ? relation.ends_with('=') : (order < 0) == relation.starts_with('<');
}

/// A domain of attributes that the device lacks is empty.
Term entry_of(Term map, Term key, bool is_domain) {
  return [map = std::move(map), key = std::move(key), is_domain](const Json& device) {
    const Json name = key(device);
    Json found = member(map(device), text(name));
    if (found.is_null() && !is_domain) {
      throw Unusable{"there is no key " + to_bytes(name)};
    }
    return found.is_null() ? Json::object() : found;
  };
}

// NOLINTBEGIN(misc-no-recursion): no deeper than the tokens are many.
class CelParser {
 public:
  explicit CelParser(const std::string& expression) : tokens_(tokens_of(expression)) {}

  Term whole() {
    Term term = choice();
    expect("");
    return term;
  }

 private:
  /// A value; and, if it was selected by a field, what `has` makes of it.
  struct Path {
    Term value;
    Term present;
  };

  [[nodiscard]] std::string peek() const { return next_ < tokens_.size() ? tokens_[next_] : ""; }

  std::string take() {
    std::string token = peek();
    ++next_;
    return token;
  }

  bool accept(std::string_view token) { return peek() == token && (++next_, true); }

  [[noreturn]] static void refuse(const std::string& token) {
    throw Unusable{token.empty()
                       ? "it ends too early"
                       : "it uses " + in_quotes(token) + ", which Weir does not support there"};
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      refuse(peek());
    }
  }

  Term choice() {
    Term test = chain("||");
    if (!accept("?")) {
      return test;
    }
    Term then = chain("||");
    expect(":");
    return [test, then, otherwise = choice()](const Json& device) {
      return truth_of(test(device)) ? then(device) : otherwise(device);
    };
  }

  Term chain(std::string_view joint) {
    const auto link = [&] { return joint == "||" ? chain("&&") : relation(); };
    Term term = link();
    while (accept(joint)) {
      term = either_way(std::move(term), link(), joint == "||");
    }
    return term;
  }

  Term relation() {
    Term left = negation();
    for (const char* sign : {"==", "!=", "<", "<=", ">", ">=", "in"}) {
      if (accept(sign)) {
        return [sign, left, right = negation()](const Json& device) -> Json {
          return relates(sign, left(device), right(device));
        };
      }
    }
    return left;
  }

  Term negation() {
    if (accept("!")) {
      return [inner = negation()](const Json& device) -> Json { return !truth_of(inner(device)); };
    }
    return path().value;
  }

  Path path() {
    const std::size_t begin = next_;
    Path path{primary()};
    // Only what follows `device.attributes` or `device.capacity` at once.
    const auto at_domain = [&] { return next_ == begin + 4 && tokens_[begin] == "device"; };
    while (true) {
      if (accept("[")) {
        const bool is_domain = at_domain();
        path = {entry_of(std::move(path.value), choice(), is_domain)};
        expect("]");
      } else if (accept(".")) {
        const bool is_domain = at_domain();
        const std::string name = take();
        if (accept("(")) {
          path = {call(name, {std::move(path.value)})};
          continue;
        }
        path.present = [map = path.value, name](const Json& device) -> Json {
          return map(device).contains(name);
        };
        path.value = entry_of(std::move(path.value), constant(name), is_domain);
      } else {
        return path;
      }
    }
  }

  std::vector<Term> items(std::string_view end, std::vector<Term> terms) {
    while (!accept(end)) {
      terms.push_back(choice());
      if (peek() != end) {
        expect(",");
      }
    }
    return terms;
  }

  static Json::array_t values_of(const std::vector<Term>& terms, const Json& device) {
    Json::array_t values;
    for (const Term& term : terms) {
      values.push_back(term(device));
    }
    return values;
  }

  Term call(const std::string& name, std::vector<Term> receiver) {
    const bool method = !receiver.empty();
    if (find_function(name, method, 1) == nullptr && find_function(name, method, 2) == nullptr) {
      throw Unusable{"it uses the function " + in_quotes(name) + ", which Weir does not have"};
    }
    std::vector<Term> terms = items(")", std::move(receiver));
    const CelFunction* function = find_function(name, method, terms.size());
    if (function == nullptr) {
      throw Unusable{"it calls " + in_quotes(name) +
                     " with a number of arguments that Weir does not support"};
    }
    return [function, terms = std::move(terms)](const Json& device) {
      return function->apply(values_of(terms, device));
    };
  }

  Term primary() {
    const std::string token = take();
    if (token == "(") {
      Term inner = choice();
      expect(")");
      return inner;
    }
    if (token == "[") {
      return
          [terms = items("]", {})](const Json& device) -> Json { return values_of(terms, device); };
    }
    if (token == "device") {
      return [](const Json& device) { return device; };
    }
    if (token == "has" && accept("(")) {
      Term present = path().present;
      expect(present ? ")" : "a field");
      return present;
    }
    if (token == "cel" && accept(".")) {
      return call("cel." + take(), {});
    }
    return accept("(") ? call(token, {}) : constant(literal(token == "-" ? token + take() : token));
  }

  [[nodiscard]] Json literal(const std::string& token) const {
    std::int64_t whole = 0;
    std::string unescaped;
    if (token == "true" || token == "false") {
      return token == "true";
    }
    if (absl::SimpleAtoi(token, &whole) && peek() != ".") {
      return whole;
    }
    if (token.size() < 2 || (token.back() != '"' && token.back() != '\'')) {
      refuse(token);
    }
    if (token.front() == 'r') {
      return token.substr(2, token.size() - 3);
    }
    if (!absl::CUnescape(token.substr(1, token.size() - 2), &unescaped)) {
      refuse(token);
    }
    return unescaped;
  }

  std::vector<std::string> tokens_;
  std::size_t next_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Selector compile_selector(const std::string& expression) {
  return
      [term = CelParser(expression).whole()](const Json& device) { return truth_of(term(device)); };
}

}  // namespace weir::kubernetes
