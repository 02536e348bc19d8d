#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/notices.hpp"
#include "task/spec.hpp"
#include "task/temporal/aligned_document.hpp"

namespace foldgrid {

/// The paper's table 2.
enum class Subtask : std::uint8_t { kDct, kT2e, kE2e, kMat };

inline bool is_event_to_event(Subtask subtask) {
  return subtask == Subtask::kE2e || subtask == Subtask::kMat;
}

/// Which links a task selects, and how it labels them.
struct LinkRules {
  Subtask subtask = Subtask::kDct;
  bool has_fine_labels = false;
  /// Otherwise all annotators must agree.
  bool accepts_majority = false;
  /// Set for new data.
  bool accepts_unlabelled = false;
};

/// From the task's `subtask`, `labels` and `agreement`. Throws InputError for an invalid value.
LinkRules make_link_rules(const TaskSpec& spec);

/// A link oriented as time -> event, or as earlier -> later event in the text.
struct OrientedLink {
  const TimemlLink* source = nullptr;
  const LinkEnd* first = nullptr;
  const LinkEnd* second = nullptr;
  std::string_view label;
};

/// The document's links of the subtask, in the order of the file. A link that belongs to no
/// subtask, or to this one but cannot be used, is counted in the notices.
std::vector<OrientedLink> select_links(const AlignedDocument& document, const LinkRules& rules,
                                       Notices& notices);

}  // namespace foldgrid
