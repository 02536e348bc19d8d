#include "model_io/model_header.hpp"

#include <nlohmann/json.hpp>

#include "core/checksum.hpp"
#include "core/version.hpp"

namespace foldgrid {
namespace {

/// Visits the task keys that affect how new data is read.
template <class Spec, class Visitor>
void for_each_reading_option(Spec& spec, const Visitor& visitor) {
  visitor("name", spec.name);
  visitor("format", spec.format);
  visitor("encoding", spec.encoding);
  visitor("delimiter", spec.delimiter);
  visitor("columns", spec.columns);
  visitor("tokenizer", spec.tokenizer);
  visitor("instances", spec.instances);
  visitor("where", spec.where);
  visitor("subtask", spec.subtask);
  visitor("agreement", spec.agreement);
  visitor("labels", spec.label_count);
  visitor("label", spec.label);
  visitor("id", spec.id);
  visitor("split_by", spec.split_by);
  visitor("label_map", spec.label_map);
  visitor("number_spellings", spec.number_formats);
  visitor("allow_gold_context", spec.allow_gold_context);
}

}  // namespace

std::string encode_model_header(const SavedModel& saved_model) {
  using Json = nlohmann::json;
  Json header;
  header["written_by"] = std::string(get_program_version());
  header["config"] = saved_model.config;
  header["kind"] = std::holds_alternative<ListModel>(saved_model.model) ? "list" : "linear";
  header["labels"] = saved_model.label_names;
  header["parts"] = saved_model.part_names;
  header["scales"] = saved_model.scales;
  header["needs_parses"] = saved_model.needs_parses;
  for_each_reading_option(saved_model.task, [&]<class Value>(const char* key, const Value& value) {
    // An explicitly empty value, as in split_by = "", disables a default.
    if (value != Value{} || saved_model.task.locations.keys.contains(key))
      header["task"][key] = value;
  });
  Json& types = header["types"] = Json::array();
  for (std::size_t i = 0; i < saved_model.types.size(); ++i) {
    Json& type = types.emplace_back();
    type["name"] = saved_model.types[i].name;
    type["templates"] = saved_model.types[i].templates;
    type["sources"] = saved_model.evidence[i].sources;
  }
  return header.dump(-1, ' ', false, Json::error_handler_t::replace);
}

SavedModel decode_model_header(std::string_view line, const std::string& file) try {
  const auto header = nlohmann::json::parse(line);
  SavedModel saved_model;
  header.at("config").get_to(saved_model.config);
  if (header.at("kind").get<std::string>() == "linear") saved_model.model = LinearModel();
  header.at("labels").get_to(saved_model.label_names);
  header.at("parts").get_to(saved_model.part_names);
  header.at("scales").get_to(saved_model.scales);
  header.at("needs_parses").get_to(saved_model.needs_parses);
  const nlohmann::json& task = header.at("task");
  for_each_reading_option(saved_model.task, [&](const char* key, auto& value) {
    if (!task.contains(key)) return;
    task.at(key).get_to(value);
    saved_model.task.locations.keys[key].file = file;
  });
  saved_model.task.locations.table.file = file;
  for (const nlohmann::json& type : header.at("types")) {
    TypeSpec& spec = saved_model.types.emplace_back();
    type.at("name").get_to(spec.name);
    type.at("templates").get_to(spec.templates);
    spec.location.file = file;
    type.at("sources").get_to(saved_model.evidence.emplace_back().sources);
  }
  return saved_model;
} catch (const nlohmann::json::exception&) {
  throw CorruptDataError("its JSON header is invalid");
}

}  // namespace foldgrid
