#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/notices.hpp"
#include "corpus/corpus.hpp"
#include "corpus/japanese.hpp"
#include "corpus/text_file.hpp"

namespace foldgrid {

/// "3D": the head's number in its sentence (-1 for none) and the relation.
struct BunsetsuLink {
  long head = -1;
  std::string_view relation;
};

std::optional<BunsetsuLink> parse_bunsetsu_link(std::string_view text);

/// Appends the sentences of one KNP or CaboCha file to a corpus. Published treebanks have a few
/// heads outside their sentence and a few cycles, so those links are removed and counted, not
/// rejected. Errors name the current line of `lines`, or the line of the invalid bunsetsu.
class BunsetsuBuilder {
 public:
  BunsetsuBuilder(const LineReader& lines, Corpus& corpus, Notices& notices);

  /// Assigns subsequent sentences to the document `id`. Before the first call, and while `id` is
  /// empty, each sentence is a separate document.
  void set_document(std::string_view id) { document_id_ = id; }

  /// `content` is the offset of the content token, if the file specifies it.
  void add_bunsetsu(const BunsetsuLink& link, std::uint32_t content = kNoIndex);
  void add_token(const Morpheme& morpheme);
  /// Call at each EOS. Ignores a sentence without bunsetsu, which parsers print for an empty line.
  void end_sentence(std::string_view id = {});
  /// Throws InputError if the last sentence has no EOS.
  void end_file() const;

  [[nodiscard]] bool is_in_sentence() const { return !pending_bunsetsu_.empty(); }
  [[nodiscard]] std::size_t get_bunsetsu_count() const { return pending_bunsetsu_.size(); }

 private:
  struct PendingBunsetsu {
    BunsetsuLink link;
    Range tokens;
    std::uint32_t content = kNoIndex;
    std::size_t line = 0;
  };

  [[nodiscard]] std::vector<std::uint32_t> validate_heads() const;
  [[nodiscard]] std::uint32_t find_content_token(const PendingBunsetsu& bunsetsu) const;
  void extend_document();

  const LineReader* lines_;
  Corpus* corpus_;
  Notices* notices_;
  MorphemeAppender appender_;
  std::string file_;
  std::string stem_;
  std::string document_id_;
  std::size_t first_document_;
  std::size_t first_sentence_;
  std::vector<PendingBunsetsu> pending_bunsetsu_;
};

}  // namespace foldgrid
