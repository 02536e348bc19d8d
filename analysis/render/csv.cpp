#include <absl/strings/str_replace.h>

#include <format>
#include <map>
#include <set>

#include "analysis/document/formatting.hpp"
#include "analysis/document/presentation.hpp"
#include "analysis/render/formats.hpp"
#include "analysis/render/records.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

struct CsvFormatter {
  std::string operator()(const std::string& text) const {
    // A spreadsheet would evaluate these as a formula, even in quotes.
    const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
    if (!is_formula && text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
    return (is_formula ? "\"'" : "\"") + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
  }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(std::uint64_t count) const { return std::to_string(count); }
  std::string operator()(double number) const { return std::format("{:.10g}", number); }
  std::string operator()(PValue p) const { return to_string(p, 6); }
};

std::vector<Record> make_csv_records(const ReportDocument& document) {
  std::vector<Record> records;
  std::set<std::string> table_ids;
  for (const Section& section : document.sections) {
    for (const ReportTable& table : list_tables(section, Audience::kMachine)) {
      for (const Record& table_record : to_records(table)) {
        table_ids.insert(table.id);
        Record record{{"table", table.id}};
        if (!section.task.empty()) record.emplace_back("task", section.task);
        record.append_range(table_record);
        records.push_back(std::move(record));
      }
    }
  }
  if (table_ids.size() == 1) {
    for (Record& record : records) record.erase(record.begin());
  }
  return records;
}

}  // namespace

std::string render_csv(const ReportDocument& document) {
  const std::vector<Record> records = make_csv_records(document);
  std::vector<std::string> header;
  std::map<std::string_view, std::size_t> column_indices;
  for (const Record& record : records) {
    for (const auto& [key, value] : record) {
      if (column_indices.emplace(key, header.size()).second) header.push_back(CsvFormatter{}(key));
    }
  }
  std::string text = join_strings(header, ",") + '\n';
  for (const Record& record : records) {
    std::vector<std::string> cells(header.size());
    for (const auto& [key, value] : record)
      cells[column_indices.at(key)] = std::visit(CsvFormatter{}, value);
    text += join_strings(cells, ",") + '\n';
  }
  return text;
}

}  // namespace foldgrid::analysis
