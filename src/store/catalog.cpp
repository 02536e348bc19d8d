#include "store/catalog.hpp"

#include <algorithm>

namespace foldgrid {

void CellSymbols::set(std::size_t cell_index, Symbol symbol) {
  if (symbol == (*this)[cell_index]) return;
  if (cell_index >= symbols_.size()) symbols_.resize(cell_index + 1);
  symbols_[cell_index] = symbol;
}

void CellTable::set(std::size_t cell_index, const CellRecord& record, std::string_view reason,
                    std::span<const double> type_precisions) {
  records[cell_index] = record;
  reason_symbols.set(cell_index, reasons.intern(reason));
  precision_symbols.set(cell_index, intern_precisions(type_precisions));
}

Symbol CellTable::intern_precisions(std::span<const double> type_precisions) {
  return precisions.intern(
      {reinterpret_cast<const char*>(type_precisions.data()), type_precisions.size_bytes()});
}

std::vector<double> CellTable::decode_precisions(Symbol symbol) const {
  const std::string_view bytes = precisions[symbol];
  std::vector<double> values(bytes.size() / sizeof(double));
  std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
  return values;
}

std::optional<std::uint32_t> Catalog::find_task(std::string_view name) const {
  const auto task = std::ranges::lower_bound(tasks, name, std::less<>(), &TaskRecord::name);
  if (task == tasks.end() || task->name != name) return std::nullopt;
  return narrow<std::uint32_t>(task - tasks.begin());
}

}  // namespace foldgrid
