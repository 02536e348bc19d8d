#include "task/temporal/link_rules.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "core/suggest.hpp"

namespace foldgrid {
namespace {

/// A temporal relation under the names of the paper's table 4.
struct Relation {
  /// One of the 17, such as "met-by". TempEval's disjunctions have only their coarse name.
  std::string_view fine;
  /// One of TempEval's six, such as "AFTER".
  std::string_view coarse;
  std::string_view inverse_name;
  /// Where it differs from the paper's name.
  std::string_view timeml_name;
};

constexpr std::array kRelations = std::to_array<Relation>({
    {"after", "AFTER", "before"},
    {"met-by", "AFTER", "meets", "IAFTER"},
    {"overlapped-by", "OVERLAP-OR-AFTER", "overlaps"},
    {"finishes", "OVERLAP-OR-AFTER", "finished-by", "ENDS"},
    {"during", "OVERLAP", "contains"},
    {"started-by", "OVERLAP", "starts", "BEGUN_BY"},
    {"equal", "OVERLAP", "equal", "SIMULTANEOUS"},
    {"starts", "BEFORE-OR-OVERLAP", "started-by", "BEGINS"},
    {"contains", "OVERLAP", "during", "DURING_INV"},
    {"finished-by", "OVERLAP", "finishes", "ENDED_BY"},
    {"overlaps", "BEFORE-OR-OVERLAP", "overlapped-by"},
    {"meets", "BEFORE", "met-by", "IBEFORE"},
    {"before", "BEFORE", "after"},
    {"is_included", "OVERLAP", "includes"},
    {"identity", "OVERLAP", "identity"},
    {"includes", "OVERLAP", "is_included"},
    {"vague", "VAGUE", "vague"},
    {"OVERLAP", "OVERLAP", "OVERLAP"},
    {"BEFORE-OR-OVERLAP", "BEFORE-OR-OVERLAP", "OVERLAP-OR-AFTER"},
    {"OVERLAP-OR-AFTER", "OVERLAP-OR-AFTER", "BEFORE-OR-OVERLAP"},
});

/// Accepts the paper's, TimeML's and TempEval's names, in any letter case and with - or _. Null for
/// any other `name`, which must not be empty.
const Relation* find_relation(std::string_view name) {
  const auto normalize_character = [](char c) { return c == '_' ? '-' : absl::ascii_tolower(c); };
  for (const Relation& relation : kRelations) {
    for (const std::string_view alias : {relation.fine, relation.timeml_name}) {
      if (std::ranges::equal(name, alias, {}, normalize_character, normalize_character))
        return &relation;
    }
  }
  return nullptr;
}

std::optional<Subtask> find_subtask(const std::string& text) {
  const std::string name = absl::AsciiStrToUpper(text);
  // A, B and C are TempEval's names.
  if (name == "DCT" || name == "B") return Subtask::kDct;
  if (name == "T2E" || name == "A") return Subtask::kT2e;
  if (name == "E2E") return Subtask::kE2e;
  if (name == "MAT" || name == "MATRIX" || name == "C") return Subtask::kMat;
  return std::nullopt;
}

class LinkSelector {
 public:
  LinkSelector(const AlignedDocument& document, const LinkRules& rules, Notices& notices)
      : document_(&document), rules_(&rules), notices_(&notices) {}

  std::optional<OrientedLink> select_link(const TimemlLink& link) {
    const std::optional<Subtask> declared_subtask = find_subtask(link.task);
    if (declared_subtask && declared_subtask != rules_->subtask) return std::nullopt;
    if (!declared_subtask && !link.task.empty()) {
      count_link("links skipped for an unknown task attribute", link, link.task);
      return std::nullopt;
    }
    for (const LinkEnd* end : {&link.from, &link.to}) {
      if (end->mention != kNoIndex) continue;
      count_link("links skipped for a missing id", link,
                 end->id.empty() ? "(no id given)" : end->id);
      return std::nullopt;
    }

    const bool is_reversed = get_sort_key(link.to) < get_sort_key(link.from);
    OrientedLink oriented_link{&link, is_reversed ? &link.to : &link.from,
                               is_reversed ? &link.from : &link.to};
    const std::optional<Subtask> subtask = infer_subtask(oriented_link, declared_subtask);
    if (!subtask) count_link("links skipped for fitting no subtask", link);
    if (subtask != rules_->subtask) return std::nullopt;

    const std::optional<std::string_view> label = find_consensus_label(link, is_reversed);
    if (!label) return std::nullopt;
    oriented_link.label = *label;
    if (!seen_pairs_.emplace(oriented_link.first->id, oriented_link.second->id).second) {
      count_link("links given twice, and kept as two instances", link);
    }
    return oriented_link;
  }

 private:
  /// The example shows `detail` or, if that is empty, the ends of the link.
  void count_link(std::string_view description, const TimemlLink& link,
                  std::string_view detail = {}) const {
    const std::string location = to_string({document_->get_source().raw.file, link.line});
    const std::string ends = std::format("{} -> {}", link.from.id, link.to.id);
    notices_->count(description, std::format("{} {}", location, detail.empty() ? ends : detail));
  }

  [[nodiscard]] bool is_time(const LinkEnd& end) const {
    return document_->get_mention(end.mention).is_time;
  }

  /// Times come first, then events in the order of the text.
  [[nodiscard]] std::pair<bool, std::uint32_t> get_sort_key(const LinkEnd& end) const {
    return {!is_time(end), end.mention};
  }

  [[nodiscard]] std::optional<Subtask> infer_subtask(
      const OrientedLink& link, std::optional<Subtask> declared_subtask) const {
    if (is_time(*link.second)) return std::nullopt;
    const bool is_event_pair = !is_time(*link.first);
    if (declared_subtask)
      return is_event_to_event(*declared_subtask) == is_event_pair ? declared_subtask
                                                                   : std::nullopt;
    const Mention& mention = document_->get_mention(link.first->mention);
    if (link.first->mention == document_->get_source().creation_time ||
        (mention.is_time && mention.get_attribute("functionInDocument") == "CREATION_TIME")) {
      return Subtask::kDct;
    }

    const std::uint32_t first_sentence = document_->get_sentence(link.first->mention);
    const std::uint32_t second_sentence = document_->get_sentence(link.second->mention);
    if (first_sentence == kNoIndex || second_sentence == kNoIndex) return std::nullopt;
    if (first_sentence == second_sentence) return is_event_pair ? Subtask::kE2e : Subtask::kT2e;
    return is_event_pair && first_sentence + 1 == second_sentence ? std::optional(Subtask::kMat)
                                                                  : std::nullopt;
  }

  /// The relation is inverted before it is mapped, because the mapping to 6 labels is asymmetric.
  [[nodiscard]] std::string_view map_label(const TimemlLink& link, std::string_view name,
                                           bool is_reversed) const {
    const Relation* relation = find_relation(name);
    if (relation == nullptr) {
      count_link("unknown labels, scored as VAGUE", link, name);
      relation = find_relation("vague");
    }
    if (is_reversed) relation = find_relation(relation->inverse_name);
    const bool uses_fine_label =
        rules_->has_fine_labels && !document_->get_source().has_coarse_labels;
    return uses_fine_label ? relation->fine : relation->coarse;
  }

  [[nodiscard]] std::optional<std::string_view> find_consensus_label(const TimemlLink& link,
                                                                     bool is_reversed) const {
    std::map<std::string_view, std::size_t> vote_counts;
    for (const std::string& name : link.labels) {
      if (!name.empty()) ++vote_counts[map_label(link, name, is_reversed)];
    }
    const std::size_t annotator_count = link.labels.size();
    const std::size_t quorum = rules_->accepts_majority ? annotator_count / 2 + 1 : annotator_count;
    for (const auto& [label, vote_count] : vote_counts) {
      if (vote_count >= quorum) return label;
    }
    if (vote_counts.empty() && rules_->accepts_unlabelled) return "";
    count_link(vote_counts.empty() ? "links skipped for having no relType"
                                   : "links skipped because their annotators disagree",
               link);
    return std::nullopt;
  }

  const AlignedDocument* document_;
  const LinkRules* rules_;
  Notices* notices_;
  std::set<std::pair<std::string_view, std::string_view>> seen_pairs_;
};

}  // namespace

LinkRules make_link_rules(const TaskSpec& spec) {
  const std::optional<Subtask> subtask = find_subtask(spec.subtask);
  if (!subtask) {
    const std::vector<std::string> names{"DCT", "T2E", "E2E", "MAT"};
    const std::string cause = spec.subtask.empty()
                                  ? "a task of temporal links needs a `subtask`"
                                  : std::format("unknown subtask \"{}\"", spec.subtask);
    reject_key(spec, "subtask", "{} ({})", cause, suggest_name(spec.subtask, names));
  }
  constexpr std::uint32_t kCoarseLabelCount = 6;
  constexpr std::uint32_t kFineLabelCount = 17;
  if (spec.label_count != 0 && spec.label_count != kCoarseLabelCount &&
      spec.label_count != kFineLabelCount) {
    reject_key(spec, "labels", "`labels` is {}; expected 6 or 17", spec.label_count);
  }
  const std::vector<std::string> agreements{"all", "majority"};
  if (!spec.agreement.empty() && !std::ranges::contains(agreements, spec.agreement)) {
    reject_key(spec, "agreement", "unknown agreement \"{}\" ({})", spec.agreement,
               suggest_name(spec.agreement, agreements));
  }
  return {.subtask = *subtask,
          .has_fine_labels = spec.label_count == kFineLabelCount,
          .accepts_majority = spec.agreement == "majority"};
}

std::vector<OrientedLink> select_links(const AlignedDocument& document, const LinkRules& rules,
                                       Notices& notices) {
  LinkSelector selector(document, rules, notices);
  std::vector<OrientedLink> selected_links;
  for (const TimemlLink& link : document.get_source().links) {
    if (const auto oriented_link = selector.select_link(link))
      selected_links.push_back(*oriented_link);
  }
  return selected_links;
}

}  // namespace foldgrid
