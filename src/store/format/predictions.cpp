#include <algorithm>
#include <cstring>
#include <format>

#include "core/checksum.hpp"
#include "core/parallel.hpp"
#include "store/format/format.hpp"

namespace foldgrid::results_format {
namespace {

/// The checksum that marks a row without predictions.
constexpr std::uint64_t kEmptyRowChecksum = 0;

h5::Scalar get_prediction_type(const TaskMetadata& metadata) {
  return metadata.get_prediction_bytes() == 1 ? h5::Scalar::kUint8 : h5::Scalar::kUint16;
}

h5::Shape get_prediction_shape(const TaskRecord& task, const TaskMetadata& metadata) {
  return {task.configs.size(), task.repeat_count, metadata.tested_count};
}

void write_row_checksums(const h5::Handle& group, const TaskRecord& task,
                         std::span<const std::uint64_t> checksums) {
  h5::Array matrix =
      h5::Array::create(group, "row_checksums", h5::make_scalar_type(h5::Scalar::kUint64),
                        {task.configs.size(), task.repeat_count});
  matrix.write({0}, std::as_bytes(checksums));
  matrix.close_with_checksum(compute_checksum(std::as_bytes(checksums)));
}

/// Fills `chunk` with the rows of `config_count` configs from `first_config`, and sets their
/// `checksums`. Returns false, with `chunk` unchanged, if none of them has predictions.
bool fill_chunk(const TaskRecord& task, const TaskMetadata& metadata, const TaskArraySource& arrays,
                std::size_t first_config, std::size_t config_count, std::span<std::byte> chunk,
                std::span<std::uint64_t> checksums) {
  const auto has_any_predictions = [](std::span<const CellRecord> cells) {
    return std::ranges::any_of(cells, has_predictions, &CellRecord::state);
  };
  if (!has_any_predictions(get_config_cells(task, metadata, first_config, config_count)))
    return false;

  const std::size_t row_bytes = metadata.get_row_bytes();
  std::ranges::fill(chunk.subspan(config_count * task.repeat_count * row_bytes), kNoPredictionByte);
  for (std::size_t i = 0; i < config_count * task.repeat_count; ++i) {
    const auto config = narrow<std::uint32_t>(first_config + i / task.repeat_count);
    const auto repeat = narrow<std::uint32_t>(i % task.repeat_count);
    const auto row = chunk.subspan(i * row_bytes, row_bytes);
    if (has_any_predictions(get_row_cells(task, metadata, config, repeat))) {
      arrays.fill_row(config, repeat, row);
      checksums[first_config * task.repeat_count + i] = compute_checksum(row);
    } else {
      std::ranges::fill(row, kNoPredictionByte);
    }
  }
  return true;
}

}  // namespace

void write_predictions(const h5::Handle& group, const TaskRecord& task,
                       const TaskMetadata& metadata, const TaskArraySource& arrays,
                       const std::function<void()>& on_progress) {
  constexpr std::size_t kChunkBytes = 64U << 10U;
  constexpr std::size_t kWorkItemBytes = 4U << 20U;
  const std::size_t config_count = task.configs.size();
  const std::size_t config_bytes = task.repeat_count * metadata.get_row_bytes();
  const std::size_t configs_per_chunk =
      std::clamp<std::size_t>(kChunkBytes / config_bytes, 1, config_count);
  const std::size_t chunk_bytes = configs_per_chunk * config_bytes;
  h5::Array matrix = h5::Array::create(
      group, "predictions", h5::make_scalar_type(get_prediction_type(metadata)),
      get_prediction_shape(task, metadata), {.slices_per_chunk = configs_per_chunk});

  // HDF5 writes are serialized, but chunks are assembled in parallel.
  std::vector<std::uint64_t> checksums(config_count * task.repeat_count, kEmptyRowChecksum);
  const std::size_t configs_per_item = configs_per_chunk * (kWorkItemBytes / chunk_bytes + 1);
  const std::size_t item_count = (config_count + configs_per_item - 1) / configs_per_item;
  parallel_for(item_count, [&](std::size_t item_index) {
    thread_local std::vector<std::byte> chunk;
    chunk.resize(chunk_bytes);
    const std::size_t end_config = std::min(config_count, (item_index + 1) * configs_per_item);
    for (std::size_t i = item_index * configs_per_item; i < end_config; i += configs_per_chunk) {
      const std::size_t chunk_config_count = std::min(configs_per_chunk, end_config - i);
      if (fill_chunk(task, metadata, arrays, i, chunk_config_count, chunk, checksums))
        matrix.write_chunk(i, chunk);
    }
    if (end_config < config_count) on_progress();
  });
  matrix.close();
  write_row_checksums(group, task, checksums);
}

PredictionRows::PredictionRows(const h5::Handle& group, const TaskRecord& task,
                               const TaskMetadata& metadata)
    : matrix_(h5::Array::open(group, "predictions", get_prediction_type(metadata),
                              get_prediction_shape(task, metadata))),
      checksums_(task.configs.size() * task.repeat_count) {
  const h5::Array array = h5::Array::open(group, "row_checksums", h5::Scalar::kUint64,
                                          {task.configs.size(), task.repeat_count});
  const auto bytes = std::as_writable_bytes(std::span(checksums_));
  array.read({0}, bytes);
  array.verify_checksum(compute_checksum(bytes));
}

void PredictionRows::read(std::uint32_t config, std::uint32_t repeat,
                          std::span<std::byte> row) const {
  const std::uint64_t checksum = checksums_[config * matrix_.get_shape()[1] + repeat];
  if (checksum == kEmptyRowChecksum) {
    std::memset(row.data(), std::to_integer<int>(kNoPredictionByte), row.size());
    return;
  }
  matrix_.read({config, repeat}, row);
  if (compute_checksum(row) == checksum) return;
  throw CorruptDataError(std::format(
      "config {}, repeat {}: the checksum of the predictions does not match", config, repeat));
}

}  // namespace foldgrid::results_format
