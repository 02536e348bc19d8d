#pragma once

#include <cstddef>
#include <format>

#include "task/source.hpp"

namespace foldgrid {

/// Analyses the running text of one role's files, and counts the marks that align with no token.
class MarkAligner {
 public:
  explicit MarkAligner(Source& source) : source_(&source) {}

  /// Appends the document to `corpus`, by the task's `parses` or `tokenizer`.
  AnalysedDocument analyse_document(const RawDocument& document, Corpus& corpus) {
    Analyser& analyser = source_->get_analyser();
    Notices& notices = source_->get_notices();
    AnalysedDocument analysis = notices.call_with_code(
        NoticeCode::kParseAlignment, [&] { return analyser.analyse(document, corpus, notices); });
    mark_count_ += analysis.marked_tokens.size();
    for (const Range tokens : analysis.marked_tokens) {
      if (tokens.size() == 0 && unaligned_count_++ == 0)
        first_failure_location_ = {document.file, document.line};
    }
    return analysis;
  }

  /// Throws InputError if more than half of the marks are unaligned: `parses` then belong to
  /// another text, and results would depend on accidental matches.
  void check_mark_coverage() const {
    if (source_->get_spec().parses.empty() || 2 * unaligned_count_ <= mark_count_) return;
    throw InputError(first_failure_location_,
                     std::format("`parses` lack {} of the {} marked words, the first in this "
                                 "document; give parses of all the text that `foldgrid sentences` "
                                 "prints (to `predict`, with --parses)",
                                 unaligned_count_, mark_count_));
  }

 private:
  Source* source_;
  std::size_t mark_count_ = 0;
  std::size_t unaligned_count_ = 0;
  Location first_failure_location_;
};

}  // namespace foldgrid
