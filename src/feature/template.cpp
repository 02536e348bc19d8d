#include "feature/template.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "core/limits.hpp"
#include "core/suggest.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

struct FunctionSyntax {
  std::string_view name;
  bool takes_count = false;
  /// Whether it means anything for a conjunction.
  bool is_distributive = false;
};

/// By TemplateFunction.
constexpr std::array<FunctionSyntax, 9> kFunctionSyntax{{
    {.name = "lower", .is_distributive = true},
    {.name = "prefix", .takes_count = true, .is_distributive = true},
    {.name = "suffix", .takes_count = true, .is_distributive = true},
    {.name = "shape", .is_distributive = true},
    {.name = "amount", .is_distributive = true},
    {.name = "amount_comma", .is_distributive = true},
    {.name = "words"},
    {.name = "bins", .takes_count = true},
    {.name = "number"},
}};

constexpr std::string_view kNameDelimiters = " \t\r\n\f\v&()[],`";
constexpr long kMaxCount = 1'000'000;
constexpr std::size_t kMaxTermCount = 1'000;

class TemplateParser {
 public:
  TemplateParser(std::string_view text, std::string_view type, const Location& location)
      : text_(text), remaining_text_(trim(text)), type_(type), location_(&location) {}

  Template parse() {
    Template terms = parse_conjunction(0);
    if (!remaining_text_.empty()) {
      throw_syntax_error(
          "& or the end",
          "; join fields with &, list several templates as [\"a\", \"b\"], and put a "
          "name that holds spaces or brackets in `backticks`");
    }
    return terms;
  }

 private:
  [[noreturn]] void throw_error(std::string_view cause) const {
    constexpr std::size_t kMaxQuotedBytes = 200;
    const std::string quoted_text =
        text_.size() > kMaxQuotedBytes ? "" : std::format(" \"{}\"", text_);
    throw InputError(*location_,
                     std::format("template{} of type \"{}\": {}", quoted_text, type_, cause));
  }

  [[noreturn]] void throw_syntax_error(std::string_view expected,
                                       std::string_view hint = {}) const {
    if (remaining_text_.empty())
      throw_error(std::format("expected {} at the end{}", expected, hint));
    throw_error(std::format("expected {} before \"{:.30}\"{}", expected, remaining_text_, hint));
  }

  std::string_view consume_bytes(std::size_t size) {
    const std::string_view consumed_text = remaining_text_.substr(0, size);
    remaining_text_ = trim(remaining_text_.substr(consumed_text.size()));
    return consumed_text;
  }

  bool accept_token(std::string_view token) {
    return remaining_text_.starts_with(token) && !consume_bytes(token.size()).empty();
  }

  void expect_token(std::string_view token) {
    if (!accept_token(token)) throw_syntax_error(std::format("\"{}\"", token));
  }

  long parse_integer_token() {
    const std::size_t size = remaining_text_.find_first_not_of("+-0123456789");
    const auto value = parse_integer(remaining_text_.substr(0, size));
    if (!value) throw_syntax_error("an integer");
    consume_bytes(size);
    return *value;
  }

  Template parse_conjunction(std::size_t depth) {
    if (depth > limits::kMaxTemplateDepth) {
      throw_error(std::format("it nests deeper than the limit of {}", limits::kMaxTemplateDepth));
    }
    Template terms;
    do {
      terms.append_range(parse_operand(depth));
      if (terms.size() > kMaxTermCount) {
        throw_error(std::format("it joins more than the limit of {} fields", kMaxTermCount));
      }
    } while (accept_token("&"));
    return terms;
  }

  Template parse_operand(std::size_t depth) {
    if (remaining_text_.starts_with('`')) return parse_field(parse_quoted_name());
    Template terms;
    if (accept_token("(")) {
      terms = parse_conjunction(depth + 1);
    } else {
      const std::string_view name = consume_bytes(remaining_text_.find_first_of(kNameDelimiters));
      if (name.empty()) throw_syntax_error("a field");
      if (!accept_token("(")) return parse_field(std::string(name));
      terms = parse_call(name, depth + 1);
    }
    expect_token(")");
    if (remaining_text_.starts_with('['))
      throw_error("an offset goes on the field, as in lower(form[-1])");
    return terms;
  }

  std::string parse_quoted_name() {
    std::string name;
    while (true) {
      const std::size_t closing_index = remaining_text_.find('`', 1);
      if (closing_index == std::string_view::npos) throw_error("a backtick is never closed");
      name += remaining_text_.substr(1, closing_index - 1);
      remaining_text_.remove_prefix(closing_index + 1);
      if (!remaining_text_.starts_with('`')) break;
      name += '`';
    }
    remaining_text_ = trim(remaining_text_);
    return name;
  }

  int parse_offset() {
    constexpr auto kMaxOffset = static_cast<long>(limits::kMaxTokenOffset);
    const long value = parse_integer_token();
    if (value < -kMaxOffset || value > kMaxOffset) {
      throw_error(std::format("the offset {} is past the limit of {} tokens", value, kMaxOffset));
    }
    return static_cast<int>(value);
  }

  Template parse_field(std::string name) {
    Offsets offsets;
    if (accept_token("[")) {
      offsets.first = parse_offset();
      offsets.is_range = accept_token("..");
      offsets.last = offsets.is_range ? parse_offset() : offsets.first;
      if (!accept_token("]"))
        throw_syntax_error("\"]\"", "; offsets read as in form[-1] or form[-2..2]");
    }
    if (offsets.first > offsets.last)
      throw_error("a range must run from its lower to its higher end");
    if (offsets.is_range && offsets.first == 0 && offsets.last == 0) {
      throw_error("a range leaves out the instance's own token, so 0..0 is empty");
    }
    return {{.field = std::move(name), .offsets = offsets}};
  }

  Template parse_call(std::string_view name, std::size_t depth) {
    const auto* syntax = std::ranges::find(kFunctionSyntax, name, &FunctionSyntax::name);
    if (syntax == kFunctionSyntax.end()) {
      const auto names = kFunctionSyntax | std::views::transform(&FunctionSyntax::name) |
                         std::ranges::to<std::vector<std::string>>();
      throw_error(
          std::format("unknown function \"{}\" ({}); a field with brackets goes in `backticks`",
                      name, suggest_name(name, names)));
    }
    Template terms = parse_conjunction(depth);
    if (terms.size() > 1 && !syntax->is_distributive) {
      throw_error(std::format("{0} takes one field; write {0}(a) & {0}(b)", name));
    }
    FunctionCall parsed_call{.function =
                                 static_cast<TemplateFunction>(syntax - kFunctionSyntax.begin())};
    if (syntax->takes_count) {
      if (!accept_token(","))
        throw_error(std::format("{0} takes two arguments, as in {0}(x, 3)", name));
      const long min_count = parsed_call.is_fitted() ? 2 : 1;
      const long count = parse_integer_token();
      if (count < min_count || count > kMaxCount) {
        throw_error(
            std::format("the count of {} must be from {} to {}", name, min_count, kMaxCount));
      }
      parsed_call.count = static_cast<std::uint32_t>(count);
    }
    for (TemplateTerm& term : terms) {
      if (!term.calls.empty() && term.calls.back().function == TemplateFunction::kNumber) {
        throw_error(std::format("number gives a real value, which {} cannot take", name));
      }
      if (parsed_call.is_fitted() && std::ranges::any_of(term.calls, &FunctionCall::is_fitted)) {
        throw_error(std::format("bins gives names of bins, and {} takes numbers", name));
      }
      term.calls.push_back(parsed_call);
    }
    return terms;
  }

  std::string_view text_;
  std::string_view remaining_text_;
  std::string_view type_;
  const Location* location_;
};

}  // namespace

Template parse_template(std::string_view text, std::string_view type, const Location& location) {
  return TemplateParser(text, type, location).parse();
}

std::string to_string(const TemplateTerm& term) {
  std::string text = quote_field(term.field);
  if (term.offsets.is_range) {
    text += std::format("[{}..{}]", term.offsets.first, term.offsets.last);
  } else if (!term.offsets.is_anchor_token()) {
    text += std::format("[{:+}]", term.offsets.first);
  }
  for (const FunctionCall& call : term.calls) {
    const FunctionSyntax& syntax = kFunctionSyntax[static_cast<std::size_t>(call.function)];
    text = syntax.takes_count ? std::format("{}({}, {})", syntax.name, text, call.count)
                              : std::format("{}({})", syntax.name, text);
  }
  return text;
}

std::string to_string(const Template& terms) {
  std::string text;
  for (const TemplateTerm& term : terms) text += (text.empty() ? "" : " & ") + to_string(term);
  return text;
}

std::string quote_field(std::string_view name) {
  const bool is_plain_name =
      !name.empty() && name.find_first_of(kNameDelimiters) == std::string_view::npos;
  return is_plain_name ? std::string(name) : quote_in_backticks(name);
}

std::string quote_in_backticks(std::string_view text) {
  return std::format("`{}`", absl::StrReplaceAll(std::string(text), {{"`", "``"}}));
}

}  // namespace foldgrid
