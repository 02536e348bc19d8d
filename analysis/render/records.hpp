#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analysis/document/document.hpp"

/// Converts tables to the flat records of CSV and JSON, with fractions from 0 to 1.
namespace foldgrid::analysis {

/// A record omits empty cells and undefined numbers.
using RecordValue = std::variant<std::string, bool, std::uint64_t, double, PValue>;
using Record = std::vector<std::pair<std::string, RecordValue>>;

/// An interval keyed `ci` becomes `ci_low` and `ci_high`; other compound values likewise.
Record to_record(std::span<const Field> fields);

std::vector<Record> to_records(const ReportTable& table);

}  // namespace foldgrid::analysis
