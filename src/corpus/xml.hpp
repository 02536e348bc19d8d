#pragma once

#include <cstdint>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/notices.hpp"
#include "corpus/text_file.hpp"

namespace foldgrid {

/// Expands the entities that corpora define in a DTD: quotes, dashes, common symbols and accented
/// letters. The XML parser expands the five predefined ones. Others are unchanged, and are counted.
void expand_dtd_entities(TextFile& file, Notices& notices);

/// Decodes with `encoding` or, if that is empty, with the encoding in the XML declaration.
TextFile decode_xml(std::string name, std::string bytes, std::string_view encoding);

/// The trimmed value of the attribute `name`; empty if `element` has no such attribute.
std::string_view get_attribute_text(pugi::xml_node element, const char* name);

/// A parsed file with a line number for each node. External entities are never opened, whitespace
/// is preserved, and nesting deeper than `limits::kMaxXmlDepth` is rejected.
class XmlFile {
 public:
  /// Accepts several root elements. Malformed XML is an InputError.
  explicit XmlFile(const TextFile& file);

  [[nodiscard]] pugi::xml_node get_root() const { return document_; }
  [[nodiscard]] Location get_location(pugi::xml_node node) const;
  [[nodiscard]] std::uint32_t get_line(pugi::xml_node node) const;

 private:
  [[nodiscard]] Location locate_offset(std::size_t offset) const;

  std::string name_;
  std::vector<std::size_t> line_starts_;
  pugi::xml_document document_;
};

}  // namespace foldgrid
