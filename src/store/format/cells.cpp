#include <utility>

#include "store/format/format.hpp"
#include "store/hdf5/table.hpp"

namespace foldgrid::results_format {
namespace {

void write_cell_diagnostics(const h5::Handle& group, const CellTable& cells) {
  h5::TableWriter(cells.reasons.size())
      .add_texts("text", [&](std::size_t i) { return cells.reasons[narrow<Symbol>(i)]; })
      .write(group, "reasons");

  std::vector<std::pair<std::size_t, double>> rows;
  for (std::size_t list_index = 0; list_index < cells.precisions.size(); ++list_index) {
    for (const double value : cells.decode_precisions(narrow<Symbol>(list_index))) {
      rows.emplace_back(list_index, value);
    }
  }
  h5::TableWriter(rows.size())
      .add_integers("list", [&](std::size_t i) { return rows[i].first; })
      .add_doubles("precision", [&](std::size_t i) { return rows[i].second; })
      .write(group, "type_precisions");
}

/// Texts and lists are distinct, so interning them in order restores their symbols.
void read_cell_diagnostics(const h5::Handle& group, CellTable& cells) {
  for (const std::string& text : h5::read_texts(group, "reasons", "text"))
    cells.reasons.intern(text);

  std::uint32_t list_index = 0;
  std::vector<double> values;
  for (h5::TableRow& row : h5::read_rows(group, "type_precisions", {"list", "precision"})) {
    const std::uint32_t previous_index = std::exchange(list_index, row.read_index());
    if (list_index != previous_index) cells.intern_precisions(std::exchange(values, {}));
    values.push_back(row.read_number<double>());
  }
  cells.intern_precisions(values);
}

}  // namespace

void write_cells(const h5::Handle& group, const TaskRecord& task, const CellTable& cells) {
  const std::vector<CellRecord>& records = cells.records;
  const auto get_row = [&](std::size_t cell_index) { return cell_index / task.fold_count; };
  h5::TableWriter(records.size())
      .add_integers("config", [&](std::size_t i) { return get_row(i) / task.repeat_count; })
      .add_integers("repeat", [&](std::size_t i) { return get_row(i) % task.repeat_count; })
      .add_integers("fold", [&](std::size_t i) { return i % task.fold_count; })
      .add_integers("state", [&](std::size_t i) { return to_index(records[i].state); })
      .add_integers("tested", [&](std::size_t i) { return records[i].tested_count; })
      .add_integers("correct", [&](std::size_t i) { return records[i].correct_count; })
      .add_integers("covered", [&](std::size_t i) { return records[i].covered_count; })
      .add_integers("reason", [&](std::size_t i) { return to_index(cells.reason_symbols[i]); })
      .add_integers("precisions",
                    [&](std::size_t i) { return to_index(cells.precision_symbols[i]); })
      .write(group, "cells");
  write_cell_diagnostics(group, cells);
}

CellTable read_cells(const h5::Handle& group, const TaskRecord& task) {
  CellTable cells;
  read_cell_diagnostics(group, cells);
  const std::size_t cell_count = get_cell_index(task, task.configs.size());
  cells.records.reserve(cell_count);
  const auto columns = {"state", "tested", "correct", "covered", "reason", "precisions"};
  for (h5::TableRow& row : h5::read_rows(group, "cells", columns)) {
    const std::size_t index = cells.records.size();
    cells.records.push_back({row.read_index<CellState>(to_index(CellState::kFailed) + 1),
                             row.read_index(), row.read_index(), row.read_index()});
    cells.reason_symbols.set(index, row.read_index<Symbol>(cells.reasons.size()));
    cells.precision_symbols.set(index, row.read_index<Symbol>(cells.precisions.size()));
  }
  h5::check_row_count("cells", cells.records.size(), cell_count);
  return cells;
}

}  // namespace foldgrid::results_format
