#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "run/recorder.hpp"
#include "run/workload.hpp"

namespace foldgrid {

/// Returns an error message for the user, with a hint if one is known.
std::string describe_exception(const std::exception& error);

/// Passes each cell's results to `sink`, which must not throw. If the trainer throws, the
/// unfinished cells are retried by bisection, so a cell fails only if it also fails in isolation.
/// Throws only StopException.
void run_cells_with_retry(const Trainer& trainer, std::span<const Cell> cells,
                          const ResultSink& sink);

/// Returns the index of the next batch for the calling thread, or `std::nullopt` if none remains.
using BatchSource = std::function<std::optional<std::uint32_t>()>;

/// The packed state of each trainer that a workload needs. Any of it may be absent.
using TrainerStates = std::vector<Bytes>;

TrainerStates pack_trainer_states(const Workload& workload);

/// Opens `recorder`, and computes batches on the caller's OpenMP threads until `pop_batch` is
/// exhausted or a stop is requested. Any failure is left for `recorder.close` to throw.
void run_batches(const Workload& workload, TrainerStates states, const BatchSource& pop_batch,
                 ResultRecorder& recorder);

}  // namespace foldgrid
