#include "tests/feature/reference_features.hpp"

#include <unicode/brkiter.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

#include "core/text.hpp"
#include "feature/functions.hpp"
#include "feature/scales.hpp"

namespace foldgrid::test {
namespace {

bool is_marker(const std::string& value) { return value == "<s>" || value == "</s>"; }

std::string to_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

ReferenceValues read_reference_field(const Task& task, const TemplateTerm& term,
                                     std::size_t instance) {
  const Corpus& corpus = task.fields.corpus;
  const Range anchor = task.fields.anchors[instance];
  const Range sentence = corpus.sentences[corpus.find_sentence(anchor.begin)].tokens;
  ReferenceValues values;
  for (long offset = term.offsets.first; offset <= term.offsets.last; ++offset) {
    const long token_index = (offset > 0 ? anchor.end - 1 : anchor.begin) + offset;
    const bool is_in_sentence = token_index >= sentence.begin && token_index < sentence.end;
    if (term.offsets.is_range && (offset == 0 || !is_in_sentence)) continue;
    const std::string_view marker = offset < 0 ? "<s>" : "</s>";
    values.emplace(
        is_in_sentence ? corpus.get_text(term.field, narrow<std::uint32_t>(token_index)) : marker,
        1);
  }
  values.erase("");
  return values;
}

std::vector<std::string> split_reference_words(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  static const std::unique_ptr<icu::BreakIterator> break_iterator(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  break_iterator->setText(text);
  std::vector<std::string> words;
  for (int begin = 0, end = break_iterator->next(); end != icu::BreakIterator::DONE;
       end = break_iterator->next()) {
    if (break_iterator->getRuleStatus() >= UBRK_WORD_NONE_LIMIT) {
      words.push_back(to_utf8(text.tempSubStringBetween(begin, end)));
    }
    begin = end;
  }
  return words;
}

std::vector<std::string> apply_reference_text_function(FunctionCall call,
                                                       const std::string& value) {
  icu::UnicodeString text = icu::UnicodeString::fromUTF8(value);
  const int count = std::min(static_cast<int>(call.count), text.countChar32());
  switch (call.function) {
    case TemplateFunction::kLower:
      return {to_utf8(text.toLower(icu::Locale::getRoot()))};
    case TemplateFunction::kPrefix:
      return {to_utf8(text.tempSubString(0, text.moveIndex32(0, count)))};
    case TemplateFunction::kSuffix:
      return {to_utf8(text.tempSubString(text.moveIndex32(text.length(), -count)))};
    case TemplateFunction::kShape:
      return {compute_shape(value)};
    default:
      return split_reference_words(text);
  }
}

/// For each quantile, the value that has the nearest to that many below it.
std::vector<double> fit_reference_edges(const std::multiset<double>& numbers,
                                        std::size_t bin_count) {
  std::set<double> edges;
  for (std::size_t bin = 1; bin < bin_count; ++bin) {
    std::set<std::pair<long, double>> candidates;
    for (const double number : numbers) {
      const long rank = std::distance(numbers.begin(), numbers.lower_bound(number));
      const auto target_rank = static_cast<long>(bin * numbers.size() / bin_count);
      if (rank > 0) candidates.emplace(std::labs(rank - target_rank), number);
    }
    if (!candidates.empty()) edges.insert(candidates.begin()->second);
  }
  return {edges.begin(), edges.end()};
}

std::pair<std::string, float> apply_reference_fitted_function(
    FunctionCall call, const std::multiset<double>& train_numbers, double number) {
  if (call.function == TemplateFunction::kBins) {
    const std::vector<double> edges = fit_reference_edges(train_numbers, call.count);
    const auto is_edge_reached = [&](double edge) { return edge <= number; };
    return {format_bin_name(edges, std::ranges::count_if(edges, is_edge_reached)), 1};
  }
  if (train_numbers.empty() || *train_numbers.begin() == *train_numbers.rbegin())
    return {"value", 0};
  const double fraction =
      (number - *train_numbers.begin()) / (*train_numbers.rbegin() - *train_numbers.begin());
  return {"value", static_cast<float>(std::clamp(2 * fraction - 1, -1.0, 1.0))};
}

ReferenceValues evaluate_reference_term(const Task& task, TemplateTerm term, std::size_t instance) {
  if (term.calls.empty()) return read_reference_field(task, term, instance);
  const FunctionCall call = term.calls.back();
  term.calls.pop_back();

  std::multiset<double> train_numbers;
  for (std::size_t i = 0; call.is_fitted() && i < task.train_count; ++i) {
    for (const auto& [value, real] : evaluate_reference_term(task, term, i)) {
      if (const auto number = parse_number(value)) train_numbers.insert(*number);
    }
  }
  ReferenceValues values;
  for (const auto& [value, real] : evaluate_reference_term(task, term, instance)) {
    if (is_marker(value) || (call.is_fitted() && !parse_number(value))) {
      values.emplace(value, 1);
    } else if (call.is_fitted()) {
      values.insert(apply_reference_fitted_function(call, train_numbers, std::stod(value)));
    } else {
      for (const std::string& image : apply_reference_text_function(call, value))
        values.emplace(image, 1);
    }
  }
  return values;
}

}  // namespace

ReferenceValues compute_reference_values(const Task& task, const Template& terms,
                                         std::size_t instance) {
  ReferenceValues values = evaluate_reference_term(task, terms.front(), instance);
  for (const TemplateTerm& term : std::span(terms).subspan(1)) {
    ReferenceValues pairs;
    for (const auto& [right, right_real] : evaluate_reference_term(task, term, instance)) {
      for (const auto& [left, left_real] : values) {
        pairs.emplace(std::string(left).append(" & ").append(right), left_real * right_real);
      }
    }
    values = std::move(pairs);
  }
  return values;
}

}  // namespace foldgrid::test
