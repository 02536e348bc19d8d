#include "analysis/render/records.hpp"

#include <array>

namespace foldgrid::analysis {
namespace {

struct RecordWriter {
  Record& record;
  const std::string& key;

  void add_number(const std::string& suffix, double value) const {
    if (std::isfinite(value)) record.emplace_back(key + suffix, value);
  }

  void operator()(std::monostate) const {}
  void operator()(const std::string& text) const { record.emplace_back(key, text); }
  void operator()(const Code& code) const { record.emplace_back(key, code.text); }
  void operator()(std::uint64_t count) const { record.emplace_back(key, count); }
  void operator()(PValue p) const { record.emplace_back(key, p); }
  void operator()(Fraction fraction) const { add_number("", fraction.value); }
  void operator()(Points difference) const { add_number("", difference.value); }
  void operator()(double number) const { add_number("", number); }
  void operator()(Interval interval) const {
    add_number("_low", interval.low);
    add_number("_high", interval.high);
  }
  void operator()(const MarkedScore& marked_score) const {
    if (marked_score.score) add_number("", *marked_score.score);
    if (!marked_score.contrast) return;
    const std::string prefix = marked_score.score ? key + '_' : "";
    record.emplace_back(prefix + "difference", marked_score.contrast->difference);
    record.emplace_back(prefix + "ci_low", marked_score.contrast->interval.low);
    record.emplace_back(prefix + "ci_high", marked_score.contrast->interval.high);
    record.emplace_back(prefix + "p_unadjusted", marked_score.contrast->unadjusted_p);
    record.emplace_back(prefix + "variance_factor", marked_score.contrast->variance_factor);
    record.emplace_back(prefix + "p_adjusted", marked_score.contrast->adjusted_p);
    record.emplace_back(prefix + "significant", marked_score.contrast->adjusted_p.is_significant());
    record.emplace_back(prefix + "verdict", marked_score.contrast->verdict);
  }
};

}  // namespace

Record to_record(std::span<const Field> fields) {
  Record record;
  for (const Field& field : fields) {
    if (!field.key.empty()) std::visit(RecordWriter{record, field.key}, field.cell.value);
  }
  return record;
}

std::vector<Record> to_records(const ReportTable& table) {
  std::vector<Record> records;
  for (const Row& row : table.rows) {
    if (!table.matrix) {
      records.push_back(to_record(row.fields));
      continue;
    }
    for (const Field& field : std::span(row.fields).subspan(1)) {
      if (field.key.empty()) continue;
      const std::array<Field, 3> cell{{row.fields.front(),
                                       {table.matrix->column, "", {field.key}},
                                       {table.matrix->value, "", field.cell}}};
      Record record = to_record(cell);
      if (record.size() <= 2) continue;
      record.append_range(to_record(table.matrix->common_fields));
      records.push_back(std::move(record));
    }
  }
  return records;
}

}  // namespace foldgrid::analysis
