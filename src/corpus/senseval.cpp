#include "corpus/senseval.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <ranges>

#include "core/text.hpp"
#include "corpus/xml.hpp"

namespace foldgrid {
namespace {

bool has_name(pugi::xml_node node, std::string_view name) { return name == node.name(); }

/// Collects the text, tokens, sentences and marked words under a `<context>` or an `<article>`.
class ContextReader {
 public:
  ContextReader(const XmlFile& xml, Vocabulary& strings, SenseText& text)
      : xml_(&xml), strings_(&strings), text_(&text) {}

  void read(pugi::xml_node context) {
    is_article_ = has_name(context, "article");
    const pugi::xml_node token = context.find_node(is_token);
    is_tokenised_ = !token.empty();
    is_unspaced_ = has_name(token, "mor");
    read_children(context);

    std::vector<std::uint32_t>& starts = text_->raw.sentence_starts;
    if (get_size() > 0 && !starts.empty() && starts.back() == get_size()) starts.pop_back();
  }

 private:
  static bool is_token(pugi::xml_node node) {
    return has_name(node, "wf") || has_name(node, "mor");
  }

  [[nodiscard]] std::uint32_t get_size() const { return narrow_size(text_->raw.text); }

  /// The bytes from `begin` to the end of the text, without a leading space.
  [[nodiscard]] Range get_tail_range(std::uint32_t begin) const {
    return {begin < get_size() && text_->raw.text[begin] == ' ' ? begin + 1 : begin, get_size()};
  }

  void read_children(pugi::xml_node parent) {
    for (const pugi::xml_node node : parent) {
      if (node.type() != pugi::node_element) {
        read_characters(node.value());
      } else if (is_token(node) && !is_in_token_) {
        read_token(node);
      } else if (has_name(node, "head") && !is_article_ && !has_head_) {
        read_head(node);
      } else if (has_name(node, "s") && !is_in_token_ && !is_in_head_) {
        start_sentence();
        read_children(node);
        start_sentence();
      } else {
        read_children(node);
      }
    }
  }

  /// Collapses each run of whitespace to one space, or removes it in unspaced text.
  void read_characters(std::string_view characters) {
    const bool is_outside_token = is_tokenised_ && !is_in_token_;
    while (!characters.empty()) {
      const std::string_view word(characters.begin(),
                                  std::ranges::find_if(characters, absl::ascii_isspace));
      if (!word.empty()) {
        const std::uint32_t begin = get_size();
        const bool is_separated = !is_unspaced_ && (needs_space_ || is_outside_token);
        if (is_separated && begin > 0) text_->raw.text += ' ';
        text_->raw.text += word;
        if (is_outside_token) add_word(get_tail_range(begin), {});
      }
      needs_space_ = word.empty();
      characters.remove_prefix(std::max<std::size_t>(word.size(), 1));
    }
  }

  void add_word(Range bytes, const TokenTags& tags) {
    text_->words.push_back(bytes);
    text_->tags.push_back(tags);
  }

  void read_token(pugi::xml_node node) {
    const std::uint32_t begin = get_size();
    needs_space_ = is_in_token_ = true;
    read_children(node);
    is_in_token_ = false;
    const Range bytes = get_tail_range(begin);
    if (bytes.size() == 0) return;

    std::string_view lemma = get_attribute_text(node, is_unspaced_ ? "bfm" : "lemma");
    // Only words that inflect have a base form.
    if (lemma.empty() && is_unspaced_) lemma = bytes.slice(text_->raw.text);
    add_word(bytes, {strings_->intern(lemma), strings_->intern(get_attribute_text(node, "pos")),
                     strings_->intern(get_attribute_text(node, "rd"))});

    if (const auto sense = get_attribute_text(node, "sense"); is_article_ && !sense.empty()) {
      text_->raw.marks.push_back(bytes);
      text_->targets.push_back({.id = std::format("{}:{}", text_->article, text_->words.size()),
                                .line = xml_->get_line(node)});
      add_senses(sense, text_->targets.back().senses);
    }
  }

  void read_head(pugi::xml_node node) {
    const std::uint32_t begin = get_size();
    has_head_ = is_in_head_ = true;
    read_children(node);
    is_in_head_ = false;
    if (get_tail_range(begin).size() > 0) text_->raw.marks.push_back(get_tail_range(begin));
  }

  void start_sentence() {
    std::vector<std::uint32_t>& starts = text_->raw.sentence_starts;
    if (starts.empty()) starts.push_back(0);
    if (get_size() > starts.back()) starts.push_back(get_size());
    needs_space_ = true;
  }

  const XmlFile* xml_;
  Vocabulary* strings_;
  SenseText* text_;
  bool is_article_ = false;
  bool is_tokenised_ = false;
  bool is_unspaced_ = false;
  bool is_in_token_ = false;
  bool is_in_head_ = false;
  bool has_head_ = false;
  bool needs_space_ = false;
};

class SensevalReader {
 public:
  SensevalReader(const TextFile& file, Notices& notices)
      : xml_(file), name_(file.name), notices_(&notices) {}

  SensevalFile read() && {
    visit_children(xml_.get_root(), {});
    if (has_texts_) return std::move(result_);
    throw InputError({name_},
                     "no <instance> or <article> element: this is not a Senseval file; "
                     "check the path, or set `format`");
  }

 private:
  void visit_children(pugi::xml_node parent, std::string_view lexelt) {
    for (const pugi::xml_node node : parent) {
      if (has_name(node, "instance")) {
        read_instance(node, lexelt);
      } else if (has_name(node, "article")) {
        read_article(node);
      } else {
        visit_children(node, has_name(node, "lexelt") ? get_attribute_text(node, "item") : lexelt);
      }
    }
  }

  SenseText start_text(pugi::xml_node node, std::string_view id, std::string_view article) {
    has_texts_ = true;
    return {.raw = {.id = std::string(id), .file = name_, .line = xml_.get_line(node)},
            .article = std::string(article),
            .udc = std::string(parse_udc_main_number(get_attribute_text(node, "udc")))};
  }

  void read_article(pugi::xml_node node) {
    std::string id(get_attribute_text(node, "id"));
    const std::string stem = std::filesystem::path(name_).stem();
    if (id.empty()) id = std::format("{}:{}", stem, result_.texts.size() + 1);
    SenseText text = start_text(node, id, id);
    ContextReader(xml_, result_.strings, text).read(node);
    result_.texts.push_back(std::move(text));
  }

  void read_instance(pugi::xml_node node, std::string_view lexelt) {
    const std::string_view id = get_attribute_text(node, "id");
    if (id.empty() || lexelt.empty()) {
      throw InputError(xml_.get_location(node),
                       "an instance needs an id and a word; write it as "
                       "<lexelt item=\"WORD\"><instance id=\"ID\">");
    }
    if (!node.child("instance").empty() || !node.child("context").next_sibling("context").empty()) {
      throw InputError(xml_.get_location(node),
                       "an <instance> must contain one <context> and no other <instance>; "
                       "give each context an <instance> of its own");
    }
    SenseText text = start_text(node, id, get_attribute_text(node, "artid"));
    ContextReader(xml_, result_.strings, text).read(node.child("context"));
    if (text.raw.marks.empty()) {
      notices_->count("instances skipped for having no word in <head>",
                      std::format("{} ({})", to_string(xml_.get_location(node)), id));
      return;
    }
    text.targets.push_back({std::string(id), std::string(lexelt), {}, text.raw.line});
    for (const pugi::xml_node answer : node.children("answer")) {
      add_senses(answer.attribute("senseid").value(), text.targets.back().senses);
    }
    result_.texts.push_back(std::move(text));
  }

  XmlFile xml_;
  std::string name_;
  Notices* notices_;
  SensevalFile result_;
  bool has_texts_ = false;
};

constexpr std::string_view kCodeDigits = "0123456789";

/// Only the dictionary task's ids have such a suffix; in other labels a final "?" is significant.
std::string_view strip_tagging_suffix(std::string_view sense) {
  const bool is_numbered = sense.find_first_of(kCodeDigits) == 0 && sense.contains('-');
  if (!is_numbered && !sense.starts_with("UNASSIGNABLE")) return sense;
  return sense.substr(0, sense.find_last_not_of("*?") + 1);
}

}  // namespace

SensevalFile read_senseval(TextFile file, Notices& notices) {
  expand_dtd_entities(file, notices);
  return SensevalReader(file, notices).read();
}

void add_senses(std::string_view answer, std::vector<std::string>& senses) {
  for (const auto field : std::views::split(answer, std::string_view("!!"))) {
    const std::string_view sense = strip_tagging_suffix(trim(std::string_view(field)));
    if (sense.empty() || sense == "P" || std::ranges::contains(senses, sense)) continue;
    senses.emplace_back(sense);
  }
}

std::string_view parse_udc_main_number(std::string_view code) {
  constexpr std::string_view kNumberCharacters = "0123456789.";
  constexpr std::string_view kOpeningBrackets = "(<\"";
  constexpr std::string_view kClosingBrackets = ")>\"";
  for (std::size_t i = 0; i < code.size();) {
    if (kCodeDigits.contains(code[i])) {
      std::string_view number = code.substr(i, code.find_first_not_of(kNumberCharacters, i) - i);
      // Special auxiliaries start with ".0".
      number = number.substr(0, number.find(".0"));
      return number.substr(0, number.find_last_not_of('.') + 1);
    }
    if (const std::size_t bracket_index = kOpeningBrackets.find(code[i]);
        bracket_index != code.npos) {
      i = std::min(code.find(kClosingBrackets[bracket_index], i + 1), code.size()) + 1;
    } else if (code[i] == '=' || code[i] == '-') {
      i = code.find_first_not_of(kNumberCharacters, i + 1);
    } else {
      ++i;
    }
  }
  return {};
}

}  // namespace foldgrid
