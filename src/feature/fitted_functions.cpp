#include "feature/fitted_functions.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <ranges>

#include "core/number_sort.hpp"
#include "core/prefetch.hpp"
#include "core/text.hpp"
#include "feature/functions.hpp"
#include "feature/scales.hpp"

namespace foldgrid {

namespace {

bool is_binned(const UnfittedTerm& term) {
  return term.calls.front().function == TemplateFunction::kBins;
}

void validate_numbers(const UnfittedTerm& term, const ColumnValues& values, const Fields& fields,
                      MissingNumbers& missing_numbers) {
  for (std::size_t row = 0; row < term.rows.size(); ++row) {
    if (!is_binned(term) && term.rows[row].size() > 1) {
      throw InputError(std::format("number takes one value, and {} gives it several; use bins",
                                   to_string(fields.get_location(row))));
    }
    for (const std::uint32_t id : term.rows[row]) {
      if (id < kFirstTextId || !std::isnan(term.numbers[id])) continue;
      const std::string_view text = values.texts[id];
      if (!is_missing_mark(text)) {
        throw InputError(std::format(
            "\"{:.50}\" at {} is not a number; leave missing ones empty or NA, and read numbers "
            "such as $1,234.50 through amount(x), or 1.234,5 through amount_comma(x)",
            text, to_string(fields.get_location(row))));
      }
      if (missing_numbers.count++ == 0) {
        missing_numbers.first_example =
            std::format("\"{}\" at {}", text, to_string(fields.get_location(row)));
      }
    }
  }
}

ValueColumn apply_fitted_call(const UnfittedTerm& term, const Scale& scale) {
  const bool has_bins = is_binned(term);
  if (!has_bins && scale.size() != 2)
    throw InputError(std::format(
        "the model's scale for it is corrupt: it has {} values, expected 2", scale.size()));

  FunctionImages images;
  std::vector<std::uint32_t> id_by_bin;
  for (std::size_t bin = 0; bin <= (has_bins ? scale.size() : 0); ++bin) {
    id_by_bin.push_back(images.values->intern(has_bins ? format_bin_name(scale, bin) : "value"));
  }
  std::vector<float> reals(has_bins ? 0 : term.value_count, 1);
  auto missing_text = term.missing_texts.begin();
  for (std::size_t id = kFirstTextId; id < term.value_count; ++id) {
    const double number = term.numbers[id];
    if (std::isnan(number)) {
      images.add(*missing_text++);
    } else {
      images.rows.items.push_back(id_by_bin[has_bins ? find_bin(scale, number) : 0]);
      if (!has_bins) reals[id] = scale_number(scale, number);
    }
    images.rows.end_row();
  }

  ValueColumn mapped_column = map_column(term.rows, images.rows, std::move(images.values));
  if (has_bins) return mapped_column;
  mapped_column.reals.resize(term.rows.items.size());
  std::ranges::transform(term.rows.items, mapped_column.reals.begin(),
                         [&](std::uint32_t id) { return reals[id]; });
  return mapped_column;
}

}  // namespace

UnfittedTerm parse_unfitted_term(const ValueColumn& column, std::span<const FunctionCall> calls,
                                 const Fields& fields, MissingNumbers& missing_numbers) {
  const auto value_count = narrow<std::uint32_t>(column.values->size());
  UnfittedTerm term{.rows = column.rows,
                    .value_count = value_count,
                    .calls = std::ranges::to<std::vector>(calls),
                    .numbers = std::vector(value_count, std::numeric_limits<double>::quiet_NaN()),
                    .occurrence_counts = std::vector<std::uint32_t>(value_count)};
  for (std::uint32_t id = kFirstTextId; id < value_count; ++id) {
    const std::string_view text = get_text_with_prefetch(column.values->texts, id);
    if (const auto number = parse_number(trim(text))) {
      term.numbers[id] = *number;
      term.number_ids.push_back(id);
    } else {
      term.missing_texts.emplace_back(text);
    }
  }
  if (!term.missing_texts.empty() || get_max_row_size(term.rows.offsets) > 1) {
    validate_numbers(term, *column.values, fields, missing_numbers);
  }
  for (const std::uint32_t id : term.rows.items) ++term.occurrence_counts[id];
  if (is_binned(term)) {
    std::vector<NumberAndId> entries;
    entries.reserve(term.number_ids.size());
    for (const std::uint32_t id : term.number_ids) entries.emplace_back(term.numbers[id], id);
    sort_by_number(entries);
    std::ranges::copy(entries | std::views::values, term.number_ids.begin());
  }
  return term;
}

Scale fit_scale(const UnfittedTerm& term, std::span<const std::uint32_t> excluded_indices) {
  if (term.calls.empty()) return {};
  std::vector<std::uint32_t> counts = term.occurrence_counts;
  for (const std::uint32_t instance : excluded_indices) {
    for (const std::uint32_t id : term.rows[instance]) --counts[id];
  }
  std::vector<CountedNumber> numbers;
  numbers.reserve(term.number_ids.size());
  for (const std::uint32_t id : term.number_ids) {
    if (counts[id] > 0) numbers.push_back({term.numbers[id], counts[id]});
  }
  return is_binned(term) ? fit_bins(numbers, term.calls.front().count) : fit_extremes(numbers);
}

ValueColumn apply_scale(const UnfittedTerm& term, const Scale& scale) {
  if (term.calls.empty()) {
    return {.rows = term.rows,
            .values = std::make_shared<const ColumnValues>(
                ColumnValues{.texts = {}, .keys = std::vector<std::uint64_t>(term.value_count)})};
  }
  ValueColumn column = apply_fitted_call(term, scale);
  for (const FunctionCall call : term.calls | std::views::drop(1)) {
    column = apply_text_function(column, call);
  }
  return column;
}

}  // namespace foldgrid
