#include "cli/feature_lines.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>

#include "cli/tsv.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace foldgrid {

EvidenceFormatter::EvidenceFormatter(const GridTask& task, const PreparedTask& prepared_task,
                                     std::span<const std::string> columns)
    : columns_(columns.size()) {
  const bool is_libsvm = !prepared_task.task->fields.sparse_rows.empty();
  parallel_for(task.types.size(), [&](std::size_t i) {
    Column& column =
        columns_[std::ranges::lower_bound(columns, task.types[i].name) - columns.begin()];
    column.type = &prepared_task.features.dataset.types[i];
    const bool needs_source = task.types[i].templates.size() > 1 && !is_libsvm;
    for (std::uint32_t id = 0; id < column.type->evidence_count; ++id) {
      const EvidenceName name =
          prepared_task.features.names->get_name(narrow<TypeId>(i), EvidenceId{id});
      column.escaped_names.add_row(
          escape_tsv(needs_source ? name.source + '=' + name.value : name.value));
    }
  });
}

void EvidenceFormatter::append(std::string& line, std::size_t instance) const {
  for (const auto& [type, escaped_names] : columns_) {
    line += '\t';
    if (type == nullptr) continue;
    const std::size_t first_item = type->rows.offsets[instance];
    for (std::size_t item = first_item; item < type->rows.offsets[instance + 1]; ++item) {
      if (item > first_item) line += " | ";
      const std::span<const char> text = escaped_names[to_index(type->rows.items[item])];
      line.append(text.data(), text.size());
      if (!type->values.empty()) (line += ':') += format_number(type->values[item]);
    }
  }
}

LibsvmFormatter::LibsvmFormatter(const Dataset& dataset) : dataset_(&dataset) {
  for (const std::string& name : dataset.label_names) {
    const auto number = parse_integer(name);
    if (number && std::in_range<int>(*number)) label_numbers_.push_back(static_cast<int>(*number));
  }
  if (std::set(label_numbers_.begin(), label_numbers_.end()).size() < dataset.label_names.size()) {
    label_numbers_.resize(dataset.label_names.size());
    std::ranges::iota(label_numbers_, 1);
  }
}

int LibsvmFormatter::get_label_number(std::size_t instance) const {
  return label_numbers_[to_index(dataset_->get_label(instance))];
}

void LibsvmFormatter::append(std::string& line, std::size_t instance) const {
  thread_local std::vector<std::pair<std::uint64_t, float>> row;
  row.clear();
  std::uint64_t first_index = 1;
  for (const TypeEvidence& type : dataset_->types) {
    const std::size_t end = type.rows.offsets[instance + 1];
    for (std::size_t item = type.rows.offsets[instance]; item < end; ++item) {
      row.emplace_back(first_index + to_index(type.rows.items[item]),
                       type.values.empty() ? 1 : type.values[item]);
    }
    first_index += type.evidence_count;
  }
  std::ranges::sort(row);

  // An upper bound for a space, a 64-bit index, a colon and a float.
  constexpr std::size_t kBytesPerValue = 40;
  line += std::to_string(get_label_number(instance));
  const std::size_t start_offset = line.size();
  line.resize(start_offset + row.size() * kBytesPerValue);
  char* cursor = line.data() + start_offset;
  char* const end = line.data() + line.size();
  for (const auto& [index, value] : row) {
    *cursor++ = ' ';
    cursor = std::to_chars(cursor, end, index).ptr;
    *cursor++ = ':';
    cursor = value == 1 ? std::to_chars(cursor, end, 1).ptr : std::to_chars(cursor, end, value).ptr;
  }
  line.resize(cursor - line.data());
}

}  // namespace foldgrid
