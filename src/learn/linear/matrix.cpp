#include "learn/linear/matrix.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <ranges>

#include "core/group_by.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace foldgrid::linear {
namespace {

constexpr std::uint32_t kNoColumn = std::numeric_limits<std::uint32_t>::max();

/// [type][evidence]
using ColumnTable = std::vector<std::vector<std::uint32_t>>;

/// Sets `instances`, `labels` and `trainable_count`, and returns each instance's matrix row.
std::vector<std::uint32_t> assign_rows(const MatrixSource& source, std::vector<Matrix>& matrices) {
  const Dataset& dataset = source.dataset;
  for (const std::uint32_t i : source.trainable_instances) {
    matrices[to_index(dataset.parts[i])].instances.push_back(i);
  }
  std::vector<std::uint32_t> instance_rows(dataset.size());
  for (Matrix& matrix : matrices) {
    if (!source.is_table) Random{dataset.folds.seed}.shuffle(matrix.instances);
    for (const std::uint32_t i : matrix.instances) {
      instance_rows[i] = matrix.trainable_count++;
      matrix.labels.push_back(dataset.get_label(i));
    }
  }
  for (const std::uint32_t i : source.test_only_instances) {
    std::vector<std::uint32_t>& instances = matrices[to_index(dataset.parts[i])].instances;
    instance_rows[i] = narrow<std::uint32_t>(instances.size());
    instances.push_back(i);
  }
  return instance_rows;
}

/// A column before it has an index. Columns are sorted by descending `rank`.
struct Candidate {
  Column column;
  PartId part{};
  Owner owner;
  /// The number of trainable rows, at least 2, if shared; 1 if folded and in a test-only row;
  /// otherwise 0.
  std::uint32_t rank = 0;
};

/// The evidence of a type that a trainable row has, in order of first occurrence in those rows.
std::vector<Candidate> collect_candidates(const MatrixSource& source, TypeId type,
                                          std::span<const std::uint32_t> instance_rows) {
  const TypeEvidence& evidence = *source.types[to_index(type)];
  std::vector<std::uint32_t> row_counts(evidence.evidence_count);
  std::vector<Candidate> candidates;
  for (const std::uint32_t i : source.trainable_instances) {
    for (auto item = evidence.rows.offsets[i]; item < evidence.rows.offsets[i + 1]; ++item) {
      const EvidenceId id = evidence.rows.items[item];
      if (row_counts[to_index(id)]++ > 0) continue;
      const float value = evidence.values.empty() ? 1 : evidence.values[item];
      candidates.push_back({{type, id}, source.dataset.parts[i], {instance_rows[i], value}});
    }
  }
  std::vector<std::uint8_t> is_tested(evidence.evidence_count);
  for (const std::uint32_t i : source.test_only_instances) {
    for (const EvidenceId id : evidence.rows[i]) is_tested[to_index(id)] = 1;
  }
  for (Candidate& candidate : candidates) {
    const std::size_t id = to_index(candidate.column.evidence);
    const bool is_folded = source.is_folding_enabled && row_counts[id] == 1;
    candidate.rank = is_folded ? is_tested[id] : std::max(row_counts[id], 2U);
  }
  return candidates;
}

ColumnTable assign_columns(const MatrixSource& source, std::span<const std::uint32_t> instance_rows,
                           std::vector<Matrix>& matrices) {
  ColumnTable columns(source.types.size());
  std::vector<std::vector<Candidate>> type_candidates(source.types.size());
  parallel_for(type_candidates.size(), [&](std::size_t type) {
    if (source.types[type] == nullptr) return;
    columns[type].assign(source.types[type]->evidence_count, kNoColumn);
    type_candidates[type] = collect_candidates(source, narrow<TypeId>(type), instance_rows);
  });

  const std::size_t max_rank = source.trainable_instances.size() + 1;
  const auto candidates_by_rank = group_by<const Candidate*>(max_rank + 1, [&](const auto& emit) {
    for (const Candidate& candidate : type_candidates | std::views::join) {
      emit(max_rank - candidate.rank, &candidate);
    }
  });

  for (Matrix& matrix : matrices) {
    matrix.columns.resize(kBiasColumn + 1);
    matrix.shared_end = matrix.tested_end = kBiasColumn + 1;
  }
  for (const Candidate* candidate : candidates_by_rank.items) {
    Matrix& matrix = matrices[to_index(candidate->part)];
    const auto [type, evidence] = candidate->column;
    columns[to_index(type)][to_index(evidence)] = narrow<std::uint32_t>(matrix.columns.size());
    matrix.columns.push_back(candidate->column);
    if (candidate->rank > 0) ++matrix.tested_end;
    if (candidate->rank > 1) {
      ++matrix.shared_end;
    } else {
      matrix.owners.push_back(candidate->owner);
    }
  }
  return columns;
}

/// Maps the evidence of instances to a matrix's columns.
struct RowReader {
  const MatrixSource& source;
  const ColumnTable& columns;
  const Matrix& matrix;
  std::span<const std::uint32_t> instance_rows;

  /// Calls `on_entry(column, value, is_listed)`, and `on_length` after each type.
  void read_row(std::uint32_t instance, const auto& on_entry, const auto& on_length) const {
    const bool is_test_only = instance_rows[instance] >= matrix.trainable_count;
    const std::uint32_t listed_end = is_test_only ? matrix.tested_end : matrix.shared_end;
    for (std::size_t type = 0; type < columns.size(); ++type) {
      if (source.types[type] == nullptr) continue;
      const TypeEvidence& evidence = *source.types[type];
      TypeLength length{.type = static_cast<TypeId>(type)};
      const std::uint32_t end = evidence.rows.offsets[instance + 1];
      for (std::uint32_t item = evidence.rows.offsets[instance]; item < end; ++item) {
        const std::uint32_t column = columns[type][to_index(evidence.rows.items[item])];
        const float value = evidence.values.empty() ? 1 : evidence.values[item];
        const bool is_listed = column < listed_end;
        length.shared_length += is_listed ? value * value : 0;
        length.folded_length += is_listed ? 0 : value * value;
        length.shared_entry_count += is_listed ? 1 : 0;
        on_entry(column, value, is_listed);
      }
      on_length(length);
    }
  }
};

/// Rows in instance order, so that the dataset is read sequentially.
struct RowChunk {
  RaggedArray<std::uint32_t> rows;
  std::vector<float> values;
  /// Rows with equal 64-bit hashes of their lengths share a profile.
  std::vector<std::uint64_t> length_hashes;
};

bool has_real_values(const MatrixSource& source) {
  return std::ranges::any_of(source.types, [](const TypeEvidence* type) {
    return type != nullptr && !type->values.empty();
  });
}

std::size_t count_entries(const MatrixSource& source, std::span<const std::uint32_t> instances) {
  std::size_t entry_count = 0;
  for (const TypeEvidence* type : source.types) {
    if (type == nullptr) continue;
    for (const std::uint32_t i : instances) entry_count += type->rows[i].size();
  }
  return entry_count;
}

RowChunk read_chunk(const RowReader& reader, std::span<const std::uint32_t> instances,
                    bool has_values) {
  const std::size_t capacity = count_entries(reader.source, instances) + 1;
  RowChunk chunk{.values = std::vector<float>(has_values ? capacity : 0)};
  chunk.rows.items.resize(capacity);
  std::size_t entry_count = 0;
  std::uint64_t hash = 0;
  const auto add_entry = [&](std::uint32_t column, float value, bool is_listed) {
    chunk.rows.items[entry_count] = column;
    if (has_values) chunk.values[entry_count] = value;
    entry_count += is_listed ? 1 : 0;
  };
  const auto hash_length = [&](const TypeLength& length) {
    const auto bits =
        std::bit_cast<std::uint64_t>(std::array{length.shared_length, length.folded_length});
    hash += Random{to_index(length.type) << 32U | length.shared_entry_count, bits}.draw_bits();
  };
  for (const std::uint32_t i : instances) {
    reader.read_row(i, add_entry, hash_length);
    chunk.rows.offsets.push_back(narrow<std::uint32_t>(entry_count));
    chunk.length_hashes.push_back(std::exchange(hash, 0));
  }
  return chunk;
}

void fill_rows(const RowReader& reader, std::span<const std::uint32_t> instances, Matrix& matrix) {
  constexpr std::size_t kChunkRows = 8192;
  const bool has_values = has_real_values(reader.source);
  const auto chunk_instances = instances | std::views::chunk(kChunkRows);
  std::vector<RowChunk> chunks(chunk_instances.size());
  parallel_for(chunks.size(), [&](std::size_t index) {
    chunks[index] = read_chunk(reader, chunk_instances[narrow<std::ptrdiff_t>(index)], has_values);
  });

  std::vector<std::uint32_t>& offsets = matrix.rows.offsets;
  offsets.resize(instances.size() + 1);
  matrix.row_profiles.resize(matrix.trainable_count);
  absl::flat_hash_map<std::uint64_t, std::uint32_t> profiles;
  std::size_t entry_count = 0;
  for (std::size_t i = 0; i < instances.size(); ++i) {
    const RowChunk& chunk = chunks[i / kChunkRows];
    const std::uint32_t row = reader.instance_rows[instances[i]];
    entry_count += offsets[row + 1] = narrow<std::uint32_t>(chunk.rows[i % kChunkRows].size());
    if (row >= matrix.trainable_count) continue;
    const auto [profile, is_new] = profiles.try_emplace(chunk.length_hashes[i % kChunkRows],
                                                        narrow<std::uint32_t>(profiles.size()));
    matrix.row_profiles[row] = profile->second;
    if (!is_new) continue;
    const auto add_length = [&](const TypeLength& entry) {
      if (entry.shared_entry_count > 0 || entry.folded_length > 0)
        matrix.profiles.items.push_back(entry);
    };
    reader.read_row(instances[i], [](auto...) {}, add_length);
    matrix.profiles.end_row();
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  matrix.rows.items.resize(narrow<std::uint32_t>(entry_count));
  matrix.values.resize(has_values ? entry_count : 0);
  parallel_for(chunks.size(), [&](std::size_t index) {
    const RowChunk chunk = std::move(chunks[index]);
    for (std::size_t i = 0; i < chunk.rows.size(); ++i) {
      const std::uint32_t row_offset =
          offsets[reader.instance_rows[instances[index * kChunkRows + i]]];
      const auto copy_row = [&](const auto& source, auto& destination) {
        if (destination.empty()) return;
        std::copy_n(source.data() + chunk.rows.offsets[i], chunk.rows[i].size(),
                    destination.data() + row_offset);
      };
      copy_row(chunk.rows.items, matrix.rows.items);
      copy_row(chunk.values, matrix.values);
    }
  });
}

void fill_table(const RowReader& reader, Matrix& matrix) {
  const bool has_values = has_real_values(reader.source);
  std::vector<std::uint32_t>& items = matrix.rows.items;
  items.resize(count_entries(reader.source, matrix.instances) + 1);
  matrix.values.resize(has_values ? items.size() : 0);
  std::size_t entry_count = 0;
  const auto add_entry = [&](std::uint32_t column, float value, bool is_listed) {
    items[entry_count] = column;
    if (has_values) matrix.values[entry_count] = value;
    entry_count += is_listed ? 1 : 0;
  };
  for (const std::uint32_t i : matrix.instances) {
    reader.read_row(i, add_entry, [](const TypeLength&) {});
    matrix.rows.offsets.push_back(narrow<std::uint32_t>(entry_count));
  }
  items.resize(entry_count);
  matrix.values.resize(has_values ? entry_count : 0);
  matrix.row_profiles.resize(matrix.trainable_count);
  matrix.profiles.end_row();
  matrix.table = make_table(matrix);
}

}  // namespace

std::vector<Matrix> build_matrices(const MatrixSource& source) {
  const Dataset& dataset = source.dataset;
  std::vector<Matrix> matrices(dataset.part_count);
  const std::vector<std::uint32_t> instance_rows = assign_rows(source, matrices);
  const ColumnTable columns = assign_columns(source, instance_rows, matrices);
  const auto part_instances = group_by<std::uint32_t>(matrices.size(), [&](const auto& emit) {
    for (const std::uint32_t i : source.trainable_instances) emit(to_index(dataset.parts[i]), i);
    for (const std::uint32_t i : source.test_only_instances) emit(to_index(dataset.parts[i]), i);
  });
  parallel_for(matrices.size(), [&](std::size_t part) {
    Matrix& matrix = matrices[part];
    const RowReader reader{source, columns, matrix, instance_rows};
    if (source.is_table) {
      fill_table(reader, matrix);
    } else {
      fill_rows(reader, part_instances[part], matrix);
    }
  });
  return matrices;
}

}  // namespace foldgrid::linear
