#include "task/temporal/aligned_document.hpp"

#include <algorithm>

#include "task/temporal/time_value.hpp"

namespace foldgrid {

AlignedDocument::AlignedDocument(const TimemlDocument& document, const AnalysedDocument& analysis)
    : document_(&document) {
  for (std::uint32_t i = 0; i < document.mentions.size(); ++i) {
    const Range marks = get_mention(i).marks;
    Range extent;
    for (std::uint32_t mark = marks.begin; mark < marks.end; ++mark) {
      const Range mark_tokens = analysis.marked_tokens[mark];
      if (mark_tokens.size() > 0)
        extent = {extent.size() > 0 ? extent.begin : mark_tokens.begin, mark_tokens.end};
    }
    tokens_.push_back(extent);
    sentences_.push_back(marks.size() > 0 ? analysis.mark_sentences[marks.begin] : kNoIndex);

    if (!get_mention(i).is_time || i == document.creation_time || extent.size() == 0) continue;
    if (times_.empty() || get_tokens(times_.back()).end < extent.end) times_.push_back(i);
  }
}

std::string_view AlignedDocument::get_text(std::uint32_t index) const {
  const Range marks = get_mention(index).marks;
  if (marks.size() == 0) return {};
  const RawDocument& raw = document_->raw;
  return Range{raw.marks[marks.begin].begin, raw.marks[marks.end - 1].end}.slice(raw.text);
}

std::uint32_t AlignedDocument::find_nearest_time(std::uint32_t event) const {
  const Range event_tokens = get_tokens(event);
  if (event_tokens.size() == 0 || times_.empty()) return kNoIndex;
  const auto next_time_entry = std::ranges::partition_point(
      times_, [&](std::uint32_t time) { return get_tokens(time).end <= event_tokens.begin; });
  if (next_time_entry == times_.begin()) return *next_time_entry;
  const std::uint32_t previous_time = *(next_time_entry - 1);
  if (next_time_entry == times_.end()) return previous_time;

  // The distance is negative if the time overlaps the event.
  const std::int64_t next_distance =
      std::int64_t{get_tokens(*next_time_entry).begin} - event_tokens.end;
  return event_tokens.begin - get_tokens(previous_time).end <= next_distance ? previous_time
                                                                             : *next_time_entry;
}

std::string_view AlignedDocument::get_dct_order(std::uint32_t time) const {
  if (get_mention(time).get_attribute("type") == "DURATION") return {};
  const std::uint32_t creation_time = document_->creation_time;
  return compute_dct_order(
      get_mention(time).get_attribute("value"),
      creation_time == kNoIndex ? "" : get_mention(creation_time).get_attribute("value"));
}

}  // namespace foldgrid
