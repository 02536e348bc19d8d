#include "corpus/timeml_text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "core/text.hpp"
#include "corpus/xml.hpp"

namespace foldgrid {
namespace {

bool is_sentence_element(pugi::xml_node node) {
  return is_element(node, "s") || is_element(node, "sentence");
}

bool is_text_element(pugi::xml_node node) { return is_element(node, "TEXT"); }

bool is_mention_element(pugi::xml_node node) {
  return is_element(node, "EVENT") || is_element(node, "TIMEX3");
}

/// The element with the highest priority is the creation time; 0 excludes `node`. Some TimeBank
/// documents have only a publication time.
int get_creation_time_priority(pugi::xml_node node) {
  if (!is_element(node, "TIMEX3")) return 0;
  const std::string function(get_attribute_text(node, "functionInDocument"));
  if (absl::EqualsIgnoreCase(function, "CREATION_TIME")) return 3;
  if (is_element(node.parent(), "DCT")) return 2;
  return absl::EqualsIgnoreCase(function, "PUBLICATION_TIME") ? 1 : 0;
}

/// ICU ends a sentence at every line end, which is wrong for wrapped text such as TimeBank's. Text
/// is wrapped if many of its lines start in lower case; an empty line still ends a sentence.
void unwrap_lines(std::string& text) {
  constexpr std::size_t kLinesPerLowercaseStart = 3;
  std::size_t nonempty_count = 0;
  std::size_t lowercase_count = 0;
  const std::vector<std::string_view> lines = split(text, '\n');
  for (const std::string_view line : lines) {
    if (trim(line).empty()) continue;
    if (nonempty_count++ > 0 && absl::ascii_islower(trim(line).front())) ++lowercase_count;
  }
  if (lowercase_count * kLinesPerLowercaseStart < nonempty_count) return;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (trim(lines[i - 1]).empty() || trim(lines[i]).empty()) continue;
    text[lines[i].data() - text.data() - 1] = ' ';
  }
}

class TimemlTextReader {
 public:
  TimemlTextReader(pugi::xml_node root, TimemlDocument& document)
      : document_(&document),
        raw_(&document.raw),
        has_sentences_(!root.find_node(is_sentence_element).empty()),
        has_text_(!root.find_node(is_text_element).empty()) {
    visit_node(root, false);
    if (!has_sentences_) unwrap_lines(raw_->text);
  }

  std::vector<pugi::xml_node> release_elements() { return std::move(elements_); }

 private:
  [[nodiscard]] bool contains_text(pugi::xml_node element) const {
    if (has_sentences_ ? is_sentence_element(element) : !has_text_ || is_text_element(element)) {
      return true;
    }
    const auto children = element.children();
    return std::any_of(children.begin(), children.end(), [](pugi::xml_node child) {
      return is_mention_element(child) && get_creation_time_priority(child) == 0 &&
             !child.first_child().empty();
    });
  }

  void visit_node(pugi::xml_node node, bool is_in_text) {
    if (node.type() != pugi::node_element) {
      if (is_in_text) append_text(node.value());
      return;
    }
    // Ruby annotations are not part of the sentence.
    if (is_element(node, "rt") || is_element(node, "rp")) return;

    const bool is_sentence = is_sentence_element(node) && !is_in_sentence_;
    const bool is_passage = is_sentence || (!is_in_text && contains_text(node));
    if (is_passage) end_passage();
    is_in_sentence_ = is_in_sentence_ || is_sentence;
    const std::uint32_t mention_index = is_mention_element(node) ? open_mention(node) : kNoIndex;
    for (const pugi::xml_node child : node.children()) visit_node(child, is_in_text || is_passage);
    if (mention_index != kNoIndex) close_mention(mention_index);
    if (is_sentence) is_in_sentence_ = false;
    if (is_passage) end_passage();
  }

  void end_passage() {
    if (!is_passage_start_) raw_->text += "\n\n";
    is_passage_start_ = true;
  }

  void append_text(std::string_view text) {
    if (is_passage_start_) {
      if (trim(text).empty()) return;
      text.remove_prefix(trim(text).data() - text.data());
      if (has_sentences_) raw_->sentence_starts.push_back(narrow_size(raw_->text));
      is_passage_start_ = false;
    }
    raw_->text += text;
  }

  std::uint32_t open_mention(pugi::xml_node element) {
    end_mark();
    ++mention_depth_;
    const auto mention_index = narrow_size(document_->mentions);
    document_->mentions.push_back({.is_time = is_element(element, "TIMEX3"),
                                   .marks = {narrow_size(raw_->marks), narrow_size(raw_->marks)},
                                   .attributes = get_attributes(element)});
    elements_.push_back(element);
    if (const int priority = get_creation_time_priority(element); priority > best_priority_) {
      best_priority_ = priority;
      document_->creation_time = mention_index;
    }
    return mention_index;
  }

  void close_mention(std::uint32_t mention_index) {
    end_mark();
    --mention_depth_;
    document_->mentions[mention_index].marks.end = narrow_size(raw_->marks);
  }

  /// Marks must not overlap, so every boundary of a mention ends the current mark.
  void end_mark() {
    const std::string_view marked_text = trim(std::string_view(raw_->text).substr(last_boundary_));
    if (mention_depth_ > 0 && !marked_text.empty()) {
      const auto begin = narrow<std::uint32_t>(marked_text.data() - raw_->text.data());
      raw_->marks.push_back({begin, narrow<std::uint32_t>(begin + marked_text.size())});
    }
    last_boundary_ = narrow_size(raw_->text);
  }

  TimemlDocument* document_;
  RawDocument* raw_;
  bool has_sentences_;
  bool has_text_;
  std::vector<pugi::xml_node> elements_;
  bool is_in_sentence_ = false;
  /// Whether the next text starts a passage.
  bool is_passage_start_ = true;
  std::uint32_t mention_depth_ = 0;
  std::uint32_t last_boundary_ = 0;
  int best_priority_ = 0;
};

}  // namespace

bool is_element(pugi::xml_node node, std::string_view name) {
  return absl::EqualsIgnoreCase(node.name(), {name.data(), name.size()});
}

std::vector<TimemlAttribute> get_attributes(pugi::xml_node element) {
  std::vector<TimemlAttribute> attributes;
  for (const pugi::xml_attribute attribute : element.attributes()) {
    attributes.push_back({attribute.name(), std::string(trim(attribute.value()))});
  }
  return attributes;
}

std::vector<pugi::xml_node> read_timeml_text(pugi::xml_node root, TimemlDocument& document) {
  return TimemlTextReader(root, document).release_elements();
}

}  // namespace foldgrid
