#pragma once

#include <span>
#include <string_view>

#include "store/results.hpp"

/// The two tables of `export`. `configs` are in the order of task and config.
namespace foldgrid {

void export_metrics(const Results& results, std::span<const ConfigRef> configs, bool is_by_fold);

/// A cell without predictions has no rows.
void export_predictions(const Results& results, std::span<const ConfigRef> configs);

/// Throws on a write error, so that the command stops as soon as the disk is full.
void write_stdout(std::string_view text);

}  // namespace foldgrid
