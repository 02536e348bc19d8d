#include "corpus/timeml.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <unordered_map>

#include "core/text.hpp"
#include "corpus/timeml_text.hpp"
#include "corpus/xml.hpp"

namespace foldgrid {
namespace {

bool is_timeml_root(pugi::xml_node node) {
  return is_element(node, "TimeML") || is_element(node, "TempEval") ||
         is_element(node, "BCCWJ_TimeML");
}

/// The outermost elements below `node` that satisfy `predicate`.
std::vector<pugi::xml_node> find_outermost(pugi::xml_node node, const auto& predicate) {
  std::vector<pugi::xml_node> elements;
  for (const pugi::xml_node child : node.children()) {
    elements.append_range(predicate(child) ? std::vector{child} : find_outermost(child, predicate));
  }
  return elements;
}

std::vector<pugi::xml_node> find_elements(pugi::xml_node root, std::string_view name) {
  return find_outermost(root, [name](pugi::xml_node node) { return is_element(node, name); });
}

/// Empty if the document has no id.
std::string_view find_timeml_document_id(pugi::xml_node root) {
  const auto has_sample = [](pugi::xml_node node) { return !node.attribute("sampleID").empty(); };
  const pugi::xml_node sample = has_sample(root) ? root : root.find_node(has_sample);
  if (!sample.empty()) return get_attribute_text(sample, "sampleID");
  const auto is_id = [](auto node) {
    return is_element(node, "DOCID") || is_element(node, "DOCNO");
  };
  return trim(root.find_node(is_id).child_value());
}

/// Maps the ids of one document to its mentions and event instances.
class TimemlIds {
 public:
  TimemlIds(const XmlFile& xml, pugi::xml_node root, const std::vector<pugi::xml_node>& mentions,
            Notices& notices) {
    const auto add_id = [&](IdMap& ids, pugi::xml_node element, const char* name, Target target) {
      const std::string_view id = get_attribute_text(element, name);
      if (id.empty() || ids.emplace(id, target).second) return;
      notices.count("duplicate ids, of which the first is used",
                    std::format("{} {}", to_string(xml.get_location(element)), id));
    };
    for (std::uint32_t i = 0; i < mentions.size(); ++i) {
      const bool is_time = is_element(mentions[i], "TIMEX3");
      add_id(is_time ? times_ : events_, mentions[i], is_time ? "tid" : "eid", {i});
    }
    for (const pugi::xml_node instance : find_elements(root, "MAKEINSTANCE")) {
      const auto event = events_.find(get_attribute_text(instance, "eventID"));
      if (event == events_.end()) continue;
      add_id(instances_, instance, "eiid", {event->second.mention_index, instance});
      if (event->second.instance.empty()) event->second.instance = instance;
    }
    // TimeML 1.2.1 lets an EVENT be its own instance.
    for (std::uint32_t i = 0; i < mentions.size(); ++i) {
      const std::string_view id = get_attribute_text(mentions[i], "eiid");
      if (!id.empty()) instances_.emplace(id, Target{i});
    }
  }

  /// Resolves the first of the attributes `instance`, `event` and `time` that `link` has.
  [[nodiscard]] LinkEnd find_end(pugi::xml_node link, const char* instance, const char* event,
                                 const char* time) const {
    for (const auto& [name, ids] :
         {std::pair(instance, &instances_), std::pair(event, &events_), std::pair(time, &times_)}) {
      const std::string_view id = get_attribute_text(link, name);
      if (id.empty()) continue;
      const auto entry = ids->find(id);
      if (entry == ids->end()) return {.id = std::string(id)};
      return {std::string(id), entry->second.mention_index, get_attributes(entry->second.instance)};
    }
    return {};
  }

 private:
  struct Target {
    std::uint32_t mention_index = 0;
    pugi::xml_node instance;
  };
  using IdMap = std::unordered_map<std::string_view, Target>;

  IdMap instances_;
  IdMap events_;
  IdMap times_;
};

/// The values of relTypeA, relTypeB ... if present, else of relType.
std::vector<std::string> get_annotator_labels(pugi::xml_node link) {
  constexpr std::string_view kLabel = "relType";
  std::vector<std::string> labels;
  for (const pugi::xml_attribute attribute : link.attributes()) {
    const std::string_view name = attribute.name();
    if (name.starts_with(kLabel) && name.size() == kLabel.size() + 1) {
      labels.emplace_back(trim(attribute.value()));
    }
  }
  if (labels.empty()) labels.emplace_back(get_attribute_text(link, "relType"));
  return labels;
}

TimemlDocument read_timeml_document(const XmlFile& xml, pugi::xml_node root, Notices& notices) {
  TimemlDocument document{.has_coarse_labels = is_element(root, "TempEval")};
  const TimemlIds ids(xml, root, read_timeml_text(root, document), notices);
  for (const pugi::xml_node link : find_elements(root, "TLINK")) {
    const std::string_view id = get_attribute_text(link, "lid");
    document.links.push_back(
        {.id = id.empty() ? std::to_string(document.links.size() + 1) : std::string(id),
         .line = xml.get_line(link),
         .from = ids.find_end(link, "eventInstanceID", "eventID", "timeID"),
         .to = ids.find_end(link, "relatedToEventInstance", "relatedToEvent", "relatedToTime"),
         .task = std::string(get_attribute_text(link, "task")),
         .labels = get_annotator_labels(link)});
  }
  document.raw.id = find_timeml_document_id(root);
  document.raw.line = xml.get_line(root);
  return document;
}

}  // namespace

std::string_view Mention::get_attribute(std::string_view name) const {
  const auto entry = std::ranges::find(attributes, name, &TimemlAttribute::name);
  return entry == attributes.end() ? std::string_view() : entry->value;
}

std::vector<TimemlDocument> read_timeml(const TextFile& file, Notices& notices) {
  const XmlFile xml(file);
  std::vector<pugi::xml_node> roots = find_outermost(xml.get_root(), is_timeml_root);
  if (roots.empty()) {
    for (const pugi::xml_node child : xml.get_root().children()) {
      if (!find_elements(child, "EVENT").empty()) roots.push_back(child);
    }
  }
  if (roots.empty()) {
    throw InputError(
        {file.name},
        "this is not TimeML: it has no <TimeML>, <TempEval>, <BCCWJ_TimeML> or <EVENT>; "
        "check the task's files and its `format`");
  }

  const std::string stem = std::filesystem::path(file.name).stem().string();
  std::vector<TimemlDocument> documents;
  for (const pugi::xml_node root : roots) {
    RawDocument& raw = documents.emplace_back(read_timeml_document(xml, root, notices)).raw;
    raw.file = file.name;
    if (roots.size() == 1) raw.aliases.push_back(stem);
    if (!raw.id.empty()) continue;
    raw.id = roots.size() == 1 ? stem : std::format("{}-{}", stem, documents.size());
  }
  return documents;
}

}  // namespace foldgrid
