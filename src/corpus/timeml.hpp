#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/notices.hpp"
#include "corpus/analyser.hpp"
#include "corpus/text_file.hpp"

namespace foldgrid {

struct TimemlAttribute {
  std::string name;
  std::string value;
};

/// An EVENT or a TIMEX3.
struct Mention {
  bool is_time = false;
  /// Indices of the document's marks: none without text, several where mentions nest.
  Range marks;
  std::vector<TimemlAttribute> attributes;

  /// Empty if the attribute is absent.
  [[nodiscard]] std::string_view get_attribute(std::string_view name) const;
};

struct LinkEnd {
  /// The id as written in the link.
  std::string id;
  /// kNoIndex if no mention has that id.
  std::uint32_t mention = kNoIndex;
  /// The attributes of the MAKEINSTANCE through which the link refers to its event.
  std::vector<TimemlAttribute> attributes;
};

/// A TLINK as written, which asserts `from` LABEL `to`.
struct TimemlLink {
  /// Its `lid`, else its ordinal in the document, from 1.
  std::string id;
  std::uint32_t line = 0;
  LinkEnd from;
  LinkEnd to;
  std::string task;
  /// One per annotator.
  std::vector<std::string> labels;
};

struct TimemlDocument {
  /// Its id is the `sampleID`, else the DOCID or DOCNO, else the file's stem.
  RawDocument raw;
  /// In file order.
  std::vector<Mention> mentions;
  /// The mention that is the creation time, or kNoIndex.
  std::uint32_t creation_time = kNoIndex;
  std::vector<TimemlLink> links;
  /// TempEval-1's BEFORE and AFTER cover more relations than TimeML's.
  bool has_coarse_labels = false;
};

/// Reads TimeML 1.2, TempEval-1 and BCCWJ-TimeBank. The text is that of the <s> or <sentence>
/// elements (the outermost, where they nest), else of TEXT, else all of it; and that of any other
/// element that contains a mention, such as a headline.
std::vector<TimemlDocument> read_timeml(const TextFile& file, Notices& notices);

}  // namespace foldgrid
