#include "feature/term_columns.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "corpus/token_field.hpp"
#include "feature/functions.hpp"

namespace foldgrid {
namespace {

/// Finds the sentences of tokens that mostly come in order.
class SentenceCursor {
 public:
  explicit SentenceCursor(const Corpus& corpus) : corpus_(&corpus) {}

  Range find_sentence_range(std::uint32_t token) {
    if (!tokens_.contains(token)) seek_token(token);
    return tokens_;
  }

 private:
  [[gnu::noinline]] void seek_token(std::uint32_t token) {
    const auto& sentences = corpus_->sentences;
    ++sentence_;
    if (sentence_ >= sentences.size() || !sentences[sentence_].tokens.contains(token)) {
      sentence_ = corpus_->find_sentence(token);
    }
    tokens_ = sentences[sentence_].tokens;
  }

  const Corpus* corpus_;
  std::uint32_t sentence_ = 0;
  Range tokens_;
};

RaggedArray<std::uint32_t> read_single_offset(const RaggedArray<std::uint32_t>& tokens,
                                              const Fields& fields, std::int64_t offset) {
  RaggedArray<std::uint32_t> rows;
  rows.offsets.resize(fields.size() + 1);
  rows.items.reserve(fields.size());
  SentenceCursor sentences(fields.corpus);
  std::size_t row = 0;
  for (const Range anchor : fields.anchors) {
    if (anchor.size() > 0) {
      const std::uint32_t origin_token = offset > 0 ? anchor.end - 1 : anchor.begin;
      const Range sentence = sentences.find_sentence_range(origin_token);
      const std::int64_t token_index = origin_token + offset;
      if (token_index < sentence.begin) {
        rows.items.push_back(kStartMarker);
      } else if (token_index >= sentence.end) {
        rows.items.push_back(kEndMarker);
      } else {
        for (const std::uint32_t id : tokens[token_index]) rows.items.push_back(id);
      }
    }
    rows.offsets[++row] = narrow<std::uint32_t>(rows.items.size());
  }
  return rows;
}

/// The items of the tokens in a range of offsets: those before the anchor, then those after it.
inline std::array<Range, 2> get_item_ranges(const RaggedArray<std::uint32_t>& tokens, Range anchor,
                                            Offsets offsets, SentenceCursor& sentences) {
  if (anchor.size() == 0) return {};
  const auto get_side_range = [&](std::int64_t origin_token, std::int64_t first,
                                  std::int64_t last) -> Range {
    const Range sentence = sentences.find_sentence_range(static_cast<std::uint32_t>(origin_token));
    const std::int64_t begin = std::max<std::int64_t>(origin_token + first, sentence.begin);
    const std::int64_t end = std::min<std::int64_t>(origin_token + last + 1, sentence.end);
    if (begin >= end) return {};
    return {tokens.offsets[begin], tokens.offsets[end]};
  };
  return {get_side_range(anchor.begin, offsets.first, std::min(offsets.last, -1)),
          get_side_range(anchor.end - 1, std::max(offsets.first, 1), offsets.last)};
}

RaggedArray<std::uint32_t> read_range(const ValueColumn& tokens, const Fields& fields,
                                      Offsets offsets) {
  SentenceCursor sentences(fields.corpus);
  std::size_t item_count = 0;
  for (const Range anchor : fields.anchors) {
    const auto [left_range, right_range] = get_item_ranges(tokens.rows, anchor, offsets, sentences);
    item_count += std::size_t{left_range.size()} + right_range.size();
  }
  check_evidence_limits(0, item_count);

  RowFiller rows(fields.size(), item_count, tokens.values->size());
  for (const Range anchor : fields.anchors) {
    for (const Range item_range : get_item_ranges(tokens.rows, anchor, offsets, sentences)) {
      for (std::size_t item = item_range.begin; item < item_range.end; ++item) {
        rows.add(tokens.rows.items[item]);
      }
    }
    rows.end_row();
  }
  return std::move(rows).finish();
}

/// Turns a column of tokens into one of instances: what each finds at `offsets` in its sentence.
ValueColumn read_at_offsets(const ValueColumn& tokens, const Fields& fields, Offsets offsets) {
  return {.rows = offsets.is_range ? read_range(tokens, fields, offsets)
                                   : read_single_offset(tokens.rows, fields, offsets.first),
          .values = tokens.values};
}

}  // namespace

std::string get_field_hint(const Fields& fields, std::string_view name) {
  std::string_view hint;
  // Keys ascend, so the last match is the longest.
  for (const auto& [key, text] : fields.hints) {
    if (key == name || (key.ends_with('.') && name.starts_with(key))) hint = text;
  }
  return hint.empty() ? "" : std::format("; {}", hint);
}

TermColumns::Step& TermColumns::plan_term(const TemplateTerm& term, const ResolvedField& field) {
  TemplateTerm partial_term{.field = term.field};
  bool is_token_column = field.is_token_field;
  Step* last_step = nullptr;
  const auto append_step = [&](const decltype(Step::operation)& operation) {
    const auto [entry, is_new] =
        steps_.try_emplace({to_string(partial_term), is_token_column}, operation, last_step);
    if (is_new && last_step != nullptr) ++last_step->remaining_use_count;
    last_step = &entry->second;
  };

  // Text functions go before the offsets, where all offsets share them.
  append_step(field);
  for (const FunctionCall& call : term.calls) {
    if (call.is_fitted()) break;
    partial_term.calls.push_back(call);
    append_step(call);
  }
  if (std::exchange(is_token_column, false)) {
    partial_term.offsets = term.offsets;
    append_step(term.offsets);
  }
  ++last_step->remaining_use_count;
  return *last_step;
}

std::shared_ptr<const ValueColumn> TermColumns::take_column(Step& step) {
  const std::scoped_lock lock(step.mutex);
  if (step.failure) std::rethrow_exception(step.failure);
  try {
    if (!step.column) step.column = std::make_shared<const ValueColumn>(compute_column(step));
  } catch (...) {
    step.failure = std::current_exception();
    throw;
  }
  return --step.remaining_use_count == 0 ? std::move(step.column) : step.column;
}

ValueColumn TermColumns::read_field(Step& step) const {
  const Fields& fields = task_->fields;
  const auto& field = std::get<ResolvedField>(step.operation);
  ValueColumn column =
      field.is_token_field
          ? make_column(*compute_token_field(fields.corpus, field.name), fields.corpus.strings)
          : make_column(fields.columns.at(field.name), fields.corpus.strings);
  step.is_empty_field = column.rows.items.empty();
  // A field of a link is computed from the text, and may be empty for every link of a subtask.
  const bool is_link_task = fields.anchors.empty() && fields.corpus.get_token_count() > 0;
  if (step.is_empty_field && !is_link_task && !is_new_data_) {
    throw InputError(std::format("\"{}\" is empty throughout the data; remove the template{}",
                                 field.name, get_field_hint(fields, field.name)));
  }
  return column;
}

ValueColumn TermColumns::compute_column(Step& step) {
  if (step.input == nullptr) return read_field(step);
  const std::shared_ptr<const ValueColumn> input = take_column(*step.input);
  if (const auto* offsets = std::get_if<Offsets>(&step.operation)) {
    return read_at_offsets(*input, task_->fields, *offsets);
  }
  return apply_text_function(*input, std::get<FunctionCall>(step.operation));
}

void TermColumns::warn_of_empty_fields(Notices& notices) const {
  for (const auto& [key, step] : steps_) {
    if (step.is_empty_field) notices.count("fields that no instance has a value for", key.first);
  }
}

}  // namespace foldgrid
