#pragma once

#include <pugixml.hpp>
#include <string_view>
#include <vector>

#include "corpus/timeml.hpp"

namespace foldgrid {

/// Whether `node` is an element called `name`, ignoring case.
bool is_element(pugi::xml_node node, std::string_view name);

std::vector<TimemlAttribute> get_attributes(pugi::xml_node element);

/// Fills the document's text, sentence starts, marks, mentions and creation time. Returns the
/// element of each mention.
std::vector<pugi::xml_node> read_timeml_text(pugi::xml_node root, TimemlDocument& document);

}  // namespace foldgrid
