#include <limits>
#include <nlohmann/json.hpp>

#include "analysis/document/presentation.hpp"
#include "analysis/render/formats.hpp"
#include "analysis/render/records.hpp"

namespace foldgrid::analysis {
namespace {

using Json = nlohmann::ordered_json;

void set_member(Json& object, const std::string& key, const auto& scalar) { object[key] = scalar; }

void set_member(Json& object, const std::string& key, PValue p) {
  // A JSON parser would round a smaller value to 0.
  object[key] = std::max(p.get_value(), std::numeric_limits<double>::min());
  object["log10_" + key] = p.get_log10();
}

Json to_json_object(const Record& record) {
  Json object = Json::object();
  for (const auto& [key, value] : record) {
    std::visit([&](const auto& scalar) { set_member(object, key, scalar); }, value);
  }
  return object;
}

Json to_json_table(const ReportTable& table, const std::string& task) {
  Json object =
      to_json_object({{"id", table.id}, {"title", table.title}, {"caption", table.caption}});
  if (!task.empty()) object["task"] = task;
  object["notes"] = table.notes;
  object["rows"] = Json::array();
  for (const Record& record : to_records(table)) object["rows"].push_back(to_json_object(record));
  return object;
}

}  // namespace

std::string render_json(const ReportDocument& document) {
  Json root = to_json_object(to_record(document.metadata));
  for (const char* key : {"findings", "warnings", "tables"}) root[key] = Json::array();
  for (const Finding& finding : document.findings) {
    root[finding.is_warning ? "warnings" : "findings"].push_back(to_text(finding));
  }
  for (const Section& section : document.sections) {
    for (const ReportTable& table : list_tables(section, Audience::kMachine)) {
      root["tables"].push_back(to_json_table(table, section.task));
    }
  }
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace foldgrid::analysis
