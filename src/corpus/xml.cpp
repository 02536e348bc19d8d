#include "corpus/xml.hpp"

#include <absl/strings/ascii.h>
#include <unicode/utf.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <format>

#include "core/ids.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

struct DtdEntity {
  std::string_view name;
  std::string_view text;
};

constexpr auto kDtdEntities = std::to_array<DtdEntity>({
    {"amp", "&amp;"}, {"lt", "&lt;"},  {"gt", "&gt;"},  {"quot", "&quot;"}, {"apos", "&apos;"},
    {"bquo", "“"},    {"equo", "”"},   {"ldquo", "“"},  {"rdquo", "”"},     {"lsquo", "‘"},
    {"rsquo", "’"},   {"mdash", "—"},  {"ndash", "–"},  {"dash", "-"},      {"hellip", "…"},
    {"lsqb", "["},    {"rsqb", "]"},   {"lcub", "{"},   {"rcub", "}"},      {"ast", "*"},
    {"sol", "/"},     {"frasl", "/"},  {"percnt", "%"}, {"plus", "+"},      {"equals", "="},
    {"times", "×"},   {"deg", "°"},    {"pound", "£"},  {"dollar", "$"},    {"cent", "¢"},
    {"yen", "¥"},     {"bull", "•"},   {"copy", "©"},   {"reg", "®"},       {"nbsp", " "},
    {"frac12", "½"},  {"frac14", "¼"}, {"frac34", "¾"}, {"szlig", "ß"},     {"aelig", "æ"},
    {"oslash", "ø"},
});

/// The suffixes of accented-letter entities, as in "eacute", with their combining characters.
constexpr auto kDtdAccents = std::to_array<DtdEntity>({
    {"grave", "\u0300"},
    {"acute", "\u0301"},
    {"circ", "\u0302"},
    {"tilde", "\u0303"},
    {"uml", "\u0308"},
    {"ring", "\u030a"},
    {"caron", "\u030c"},
    {"cedil", "\u0327"},
});

/// `text` starts with "&". Returns the entity name that follows, or empty for a bare ampersand.
std::string_view parse_entity_name(std::string_view text) {
  const auto* end = std::find_if_not(text.begin() + 1, text.end(), absl::ascii_isalnum);
  return end != text.end() && *end == ';' ? std::string_view(text.begin() + 1, end) : "";
}

/// Empty if the name is unknown.
std::string get_entity_text(std::string_view name) {
  const auto* entity = std::ranges::find(kDtdEntities, name, &DtdEntity::name);
  if (entity != kDtdEntities.end()) return std::string(entity->text);
  const auto* accent = std::ranges::find(kDtdAccents, name.substr(1), &DtdEntity::name);
  return accent == kDtdAccents.end() ? "" : to_nfc(name.front() + std::string(accent->text));
}

/// Empty unless `bytes` starts with an XML declaration that has an encoding.
std::string find_declared_xml_encoding(std::string_view bytes) {
  bytes = trim(bytes);
  const std::size_t end = bytes.starts_with("<?xml") ? bytes.find("?>") : std::string_view::npos;
  if (end == std::string_view::npos) return {};
  pugi::xml_document declaration;
  declaration.load_buffer(bytes.data(), end + 2, pugi::parse_declaration | pugi::parse_fragment,
                          pugi::encoding_utf8);
  return declaration.first_child().attribute("encoding").value();
}

/// Whether `digits`, the text after "&#", refers to an invalid code point.
bool is_invalid_character_reference(std::string_view digits) {
  const bool is_hexadecimal = digits.starts_with('x');
  if (is_hexadecimal) digits.remove_prefix(1);
  std::uint32_t code = 0;
  const auto [digits_end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hexadecimal ? 16 : 10);
  const auto length = narrow<std::size_t>(digits_end - digits.data());
  if (length == 0 || !digits.substr(length).starts_with(';')) return false;
  return error != std::errc() || code == 0 || code > 0x10ffff || U_IS_SURROGATE(code);
}

/// Converts the values to NFC, and stops at the first node deeper than `limits::kMaxXmlDepth`.
struct XmlNormalizer : pugi::xml_tree_walker {
  /// Only character references can expand to text that is not in NFC.
  bool has_references = false;
  pugi::xml_node rejected_node;

  static void normalize_value(auto& item) {
    const std::string nfc_value = to_nfc(item.value());
    if (nfc_value != item.value()) item.set_value(nfc_value.c_str());
  }

  bool for_each(pugi::xml_node& node) override {
    if (narrow<std::size_t>(depth()) > limits::kMaxXmlDepth) {
      rejected_node = node;
    } else if (has_references) {
      normalize_value(node);
      for (pugi::xml_attribute attribute : node.attributes()) normalize_value(attribute);
    }
    return rejected_node.empty();
  }
};

}  // namespace

void expand_dtd_entities(TextFile& file, Notices& notices) {
  std::string expanded_text;
  expanded_text.reserve(file.text.size());
  for (LineReader lines(file); lines.read_next();) {
    std::string_view remainder = lines.get_text();
    for (std::size_t offset = 0; (offset = remainder.find('&')) != std::string_view::npos;) {
      const std::string_view name = parse_entity_name(remainder.substr(offset));
      const std::string text = name.empty() ? "" : get_entity_text(name);
      if (text.empty() && !name.empty()) {
        notices.count("unknown entities kept as written",
                      std::format("{} (&{};)", to_string(lines.get_location()), name));
      }
      expanded_text.append(remainder.substr(0, offset)).append(text.empty() ? "&" : text);
      remainder.remove_prefix(offset + (text.empty() ? 1 : name.size() + 2));
    }
    expanded_text.append(remainder).push_back('\n');
  }
  file.text = std::move(expanded_text);
}

TextFile decode_xml(std::string name, std::string bytes, std::string_view encoding) {
  const auto charset = encoding.empty() ? find_declared_xml_encoding(bytes) : std::string(encoding);
  return decode_text(std::move(name), std::move(bytes), charset);
}

std::string_view get_attribute_text(pugi::xml_node element, const char* name) {
  return trim(element.attribute(name).value());
}

XmlFile::XmlFile(const TextFile& file) : name_(file.name) {
  const std::string_view text = file.text;
  for (LineReader lines(file); lines.read_next();)
    line_starts_.push_back(lines.get_text().data() - text.data());

  // pugixml would expand an invalid reference to invalid UTF-8.
  const std::size_t first_reference = text.find("&#");
  for (auto i = first_reference; i != std::string_view::npos; i = text.find("&#", i + 2)) {
    if (!is_invalid_character_reference(text.substr(i + 2))) continue;
    throw InputError(locate_offset(i),
                     "a reference (&#...;) names no Unicode character; remove it");
  }

  const pugi::xml_parse_result parse_result = document_.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_fragment,
      pugi::encoding_utf8);
  if (!parse_result) {
    throw InputError(locate_offset(parse_result.offset),
                     std::format("malformed XML ({}); close every tag, and write < in text as &lt;",
                                 to_lower(parse_result.description())));
  }

  XmlNormalizer normalizer;
  normalizer.has_references = first_reference != std::string_view::npos;
  if (!document_.traverse(normalizer)) {
    throw InputError(
        get_location(normalizer.rejected_node),
        std::format("elements nest more than {} deep; flatten the file", limits::kMaxXmlDepth));
  }
}

Location XmlFile::get_location(pugi::xml_node node) const {
  // Normalized text is no longer in the file's buffer, so the offset of its parent is used.
  while (!node.empty() && node.offset_debug() < 0) node = node.parent();
  return node.empty() ? Location{name_} : locate_offset(node.offset_debug());
}

std::uint32_t XmlFile::get_line(pugi::xml_node node) const {
  return narrow<std::uint32_t>(get_location(node).line);
}

Location XmlFile::locate_offset(std::size_t offset) const {
  return {name_, narrow<std::size_t>(std::ranges::upper_bound(line_starts_, offset) -
                                     line_starts_.begin())};
}

}  // namespace foldgrid
