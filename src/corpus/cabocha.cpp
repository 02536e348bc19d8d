#include <filesystem>
#include <format>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "corpus/bunsetsu_builder.hpp"
#include "corpus/treebank.hpp"

namespace foldgrid {
namespace {

/// Reads CaboCha's lattice output, with the `#!` lines of the extended format.
class CabochaReader {
 public:
  CabochaReader(const TextFile& file, Corpus& corpus, Notices& notices)
      : lines_(file),
        builder_(lines_, corpus, notices),
        stem_(std::filesystem::path(file.name).stem()) {}

  void read() {
    while (lines_.read_next()) {
      const std::string_view line = lines_.get_text();
      if (trim(line).empty()) continue;
      if (trim(line) == "EOS") {
        builder_.end_sentence(std::exchange(sentence_id_, {}));
      } else if (line.starts_with("#! ")) {
        read_annotation(line);
      } else if (line.starts_with("* ")) {
        if (builder_.is_in_sentence() || !read_parsed_document_marker()) read_bunsetsu(line);
      } else if (!line.starts_with('#') || line.contains('\t')) {
        read_token(line);
      }
    }
    builder_.end_file();
  }

 private:
  /// The text of a DOCATTR line from `label` up to the next tag.
  static std::string_view find_attribute(std::string_view line, std::string_view label) {
    const std::size_t offset = line.find(label);
    if (offset == std::string_view::npos) return {};
    line.remove_prefix(offset + label.size());
    return trim(line.substr(0, line.find('<')));
  }

  void read_annotation(std::string_view line) {
    const std::vector<std::string_view> fields = split_on_whitespace(line);
    if (fields.size() < 3) return;
    if (fields[1] == "DOCID" && fields.size() > 3) {
      document_names_[fields[2]] = fields[3];
      if (fields[2] == document_number_) builder_.set_document(fields[3]);
    } else if (fields[1] == "DOC" && fields[2] == "=") {
      builder_.set_document(fields.back());
    } else if (fields[1] == "DOC") {
      start_document(fields[2]);
    } else if (fields[1] == "DOCATTR") {
      const std::string_view document = find_attribute(line, "# newdoc id =");
      if (!document.empty()) builder_.set_document(document);
      sentence_id_ = find_attribute(line, "# sent_id =");
    }
  }

  void start_document(std::string_view name) {
    document_number_ = name;
    if (const auto entry = document_names_.find(name); entry != document_names_.end()) {
      builder_.set_document(entry->second);
    } else if (parse_integer(name)) {
      // Document numbers restart in every file.
      builder_.set_document(std::format("{}:{}", stem_, name));
    } else {
      builder_.set_document(name);
    }
  }

  /// CaboCha does not preserve comments, so an input line "#! DOC = name" is output as a parsed
  /// sentence. Consumes the current sentence and returns true if it is such a marker.
  bool read_parsed_document_marker() {
    constexpr std::string_view kMarker = "#!DOC=";
    std::string text;
    LineReader lookahead = lines_;
    while (lookahead.read_next() && trim(lookahead.get_text()) != "EOS") {
      if (lookahead.get_text().starts_with("* ")) continue;
      text += lookahead.get_text().substr(0, lookahead.get_text().find('\t'));
      if (!text.starts_with(kMarker) && !kMarker.starts_with(text)) return false;
    }
    if (text.size() <= kMarker.size() || trim(lookahead.get_text()) != "EOS") return false;
    builder_.set_document(std::string_view(text).substr(kMarker.size()));
    lines_ = lookahead;
    return true;
  }

  void read_bunsetsu(std::string_view line) {
    const std::vector<std::string_view> fields = split_on_whitespace(line);
    const auto link = fields.size() < 3 ? std::nullopt : parse_bunsetsu_link(fields[2]);
    if (!link) {
      throw InputError(lines_.get_location(),
                       "expected a CaboCha bunsetsu line such as \"* 0 2D 0/1 1.5\"; give the "
                       "output of `cabocha -f1`, or set `format`");
    }
    const std::size_t expected_number = builder_.get_bunsetsu_count();
    if (parse_integer(fields[1]) != narrow<long>(expected_number)) {
      throw InputError(lines_.get_location(),
                       std::format("expected bunsetsu number {}, got {}; number them from 0, and "
                                   "end each sentence with EOS",
                                   expected_number, fields[1]));
    }
    const std::string_view offsets = fields.size() < 4 ? "" : fields[3];
    const long content = parse_integer(offsets.substr(0, offsets.find('/'))).value_or(-1);
    builder_.add_bunsetsu(
        *link, std::in_range<std::uint32_t>(content) ? narrow<std::uint32_t>(content) : kNoIndex);
  }

  void read_token(std::string_view line) {
    const std::size_t tab_index = line.find('\t');
    if (tab_index == 0 || tab_index == std::string_view::npos) {
      throw InputError(lines_.get_location(),
                       "not a CaboCha token, which is a form, a tab and the dictionary's features; "
                       "give the output of `cabocha -f1`, or set `format`");
    }
    const std::string_view remainder = line.substr(tab_index + 1);
    builder_.add_token(parse_mecab_features(line.substr(0, tab_index),
                                            trim(remainder.substr(0, remainder.find('\t')))));
  }

  LineReader lines_;
  BunsetsuBuilder builder_;
  std::string stem_;
  std::map<std::string_view, std::string_view> document_names_;
  std::string_view document_number_;
  std::string_view sentence_id_;
};

}  // namespace

void read_cabocha(const TextFile& file, Corpus& corpus, Notices& notices) {
  CabochaReader(file, corpus, notices).read();
}

}  // namespace foldgrid
