#pragma once

#include "corpus/corpus.hpp"

namespace foldgrid {

/// The Boolean features of the paper's table 3.
struct EventFlags {
  /// The ending of the event's bunsetsu, ignoring punctuation.
  bool has_teiru = false;
  bool has_teita = false;
  bool has_ru = false;
  bool has_ta = false;
  /// Whether the event is in the first or last bunsetsu (else word) of its sentence.
  bool is_sentence_start = false;
  bool is_sentence_end = false;
};

/// `event` must not be empty. Its bunsetsu defaults to the event plus the following function words.
EventFlags compute_event_flags(const Corpus& corpus, Range event);

}  // namespace foldgrid
