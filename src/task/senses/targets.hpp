#pragma once

#include <ranges>
#include <span>

#include "core/notices.hpp"
#include "corpus/senseval.hpp"
#include "task/source.hpp"

/// Completes the targets of Senseval files from the task's other files.
namespace foldgrid {

inline auto view_targets(std::span<SensevalFile> files) {
  return files | std::views::transform(&SensevalFile::texts) | std::views::join |
         std::views::transform(&SenseText::targets) | std::views::join;
}

/// Sets senses from the task's `key` files, whose lines read `lexelt instance sense...`. For
/// Role::kTest the key overrides the answers in `files`, and its unused lines are counted.
void apply_answer_key(Source& source, std::span<SensevalFile> files, Role role, Notices& notices);

/// The Japanese dictionary task names a word in two ways: its test set by a lexelt ("aida"), and
/// its articles by the number that starts each of the word's senses ("105" of 105-0-0-1-0).
/// Sets the lexelt of each article target. If `test_files` have lexelts, each maps to the most
/// frequent word number of its answers, and targets of other words are removed and counted.
/// Otherwise the lexelt is the number. An UNASSIGNABLE target gets the most frequent word number of
/// its lemma.
void assign_target_lexelts(std::span<SensevalFile> files, std::span<const SensevalFile> test_files,
                           Notices& notices);

}  // namespace foldgrid
