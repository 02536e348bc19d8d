#include "model_io/model_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <format>
#include <functional>
#include <ranges>

#include "core/atomic_file.hpp"
#include "core/checksum.hpp"
#include "core/descriptor.hpp"
#include "core/file_identity.hpp"
#include "core/serialization.hpp"
#include "core/text.hpp"
#include "model_io/model_header.hpp"

namespace foldgrid {
namespace {

constexpr std::string_view kModelMagic = "foldgrid model ";
constexpr long kModelVersion = 2;
/// A file is read and written in chunks, so that its weights are never in memory twice.
constexpr std::size_t kModelChunkBytes = 1 << 20;

/// Defines the order of the arrays that precede the weights. `SavedModelType` is const for writing.
template <class Archive, class SavedModelType>
void transfer_model_arrays(Archive& archive, SavedModelType& saved_model) {
  const auto transfer_rows = [&](auto& rows) { transfer(archive, rows.offsets, rows.items); };
  // Structs are stored as one array per field, so that the file has no padding.
  const auto transfer_column = [&](auto& items, auto field) {
    transfer_size(archive, items);
    for (auto& item : items) transfer(archive, item.*field);
  };
  const auto transfer_columns = [&](auto& items, auto... fields) {
    (transfer_column(items, fields), ...);
  };
  for (auto& evidence : saved_model.evidence) {
    transfer(archive, evidence.source_indices, evidence.parts);
    transfer_rows(evidence.values);
  }
  if (auto* list_model = std::get_if<ListModel>(&saved_model.model)) {
    transfer_columns(list_model->rules, &Rule::type, &Rule::evidence, &Rule::label,
                     &Rule::hit_count, &Rule::total_count, &Rule::score, &Rule::tier);
    transfer_columns(list_model->defaults, &Rule::label, &Rule::hit_count, &Rule::total_count,
                     &Rule::score);
    transfer(archive, list_model->fallback);
  } else {
    auto& linear_model = std::get<LinearModel>(saved_model.model);
    transfer(archive, linear_model.labels.by_part.offsets);
    transfer_columns(linear_model.labels.by_part.items, &LabelCount::label, &LabelCount::count);
    transfer(archive, linear_model.labels.task_majority);
    transfer_rows(linear_model.biases);
  }
}

template <class Item>
bool has_rows(const RaggedArray<Item>& rows, std::size_t row_count) {
  return rows.offsets.size() == row_count + 1 && rows.offsets.front() == 0 &&
         rows.offsets.back() == rows.items.size() && std::ranges::is_sorted(rows.offsets);
}

bool is_consistent(const SavedEvidence& evidence) {
  return evidence.source_indices.size() == evidence.parts.size() &&
         has_rows(evidence.values, evidence.parts.size()) &&
         std::ranges::all_of(evidence.source_indices,
                             [&](std::uint32_t index) { return index < evidence.sources.size(); });
}

bool is_consistent(const ListModel& list_model, const SavedModel& saved_model) {
  const auto is_label = [&](LabelId label) {
    return to_index(label) < saved_model.label_names.size();
  };
  const auto has_evidence = [&](const Rule& rule) {
    return to_index(rule.type) < saved_model.evidence.size() &&
           to_index(rule.evidence) < saved_model.evidence[to_index(rule.type)].parts.size();
  };
  return is_label(list_model.fallback) &&
         std::ranges::all_of(list_model.defaults, is_label, &Rule::label) &&
         std::ranges::all_of(list_model.rules, is_label, &Rule::label) &&
         std::ranges::all_of(list_model.rules, has_evidence);
}

/// Requires that `evidence` and `biases` are consistent.
bool is_consistent(const SparseWeights& weights, const SavedEvidence& evidence,
                   const RaggedArray<float>& biases) {
  if (!has_rows(weights.problems, evidence.parts.size()) ||
      weights.values.size() != weights.problems.items.size()) {
    return false;
  }
  return std::ranges::all_of(std::views::iota(0UZ, evidence.parts.size()), [&](std::size_t id) {
    const std::span problems = weights.problems[id];
    const std::size_t part = to_index(evidence.parts[id]);
    return part < biases.size() && (problems.empty() || problems.back() < biases[part].size()) &&
           std::ranges::adjacent_find(problems, std::greater_equal()) == problems.end();
  });
}

bool is_consistent(const LinearModel& linear_model, const SavedModel& saved_model) {
  const auto is_label = [&](LabelId label) {
    return to_index(label) < saved_model.label_names.size();
  };
  const std::size_t part_count = std::max<std::size_t>(saved_model.part_names.size(), 1);
  if (!has_rows(linear_model.labels.by_part, part_count) ||
      !has_rows(linear_model.biases, part_count))
    return false;
  for (std::size_t part = 0; part < part_count; ++part) {
    const std::size_t label_count = linear_model.labels.by_part[part].size();
    if (label_count > 1 && linear_model.biases[part].size() != (label_count == 2 ? 1 : label_count))
      return false;
  }
  for (std::size_t type = 0; type < saved_model.evidence.size(); ++type) {
    if (!is_consistent(linear_model.weights[type], saved_model.evidence[type], linear_model.biases))
      return false;
  }
  return is_label(linear_model.labels.task_majority) &&
         std::ranges::all_of(linear_model.labels.by_part.items, is_label, &LabelCount::label);
}

[[noreturn]] void throw_inconsistent_arrays() {
  throw CorruptDataError("its arrays have inconsistent sizes or ids");
}

SparseWeights read_weights(Unpacker& unpacker, long version) {
  SparseWeights weights;
  if (version > 1) {
    transfer(unpacker, weights.problems.offsets, weights.problems.items, weights.values);
    return weights;
  }
  // Format 1 has a weight for every problem of a row.
  std::vector<std::uint32_t> offsets;
  std::uint64_t weight_count = 0;
  transfer(unpacker, offsets, weight_count);
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != weight_count) {
    throw_inconsistent_arrays();
  }
  for (const auto [begin, end] : std::views::pairwise(offsets)) {
    if (end < begin || end - begin > to_index(kNoLabel)) throw_inconsistent_arrays();
    for (std::uint32_t problem = 0; problem < end - begin; ++problem) {
      float value = 0;
      transfer(unpacker, value);
      if (value == 0) continue;
      weights.problems.items.push_back(narrow<std::uint16_t>(problem));
      weights.values.push_back(value);
    }
    weights.problems.end_row();
  }
  return weights;
}

std::string read_model_line(Unpacker& unpacker) {
  for (std::string line; !unpacker.is_at_end();) {
    char character = 0;
    transfer(unpacker, character);
    if (character == '\n') return line;
    line += character;
  }
  throw CorruptDataError("its header is truncated");
}

/// Reads all that precedes the checksum. The arrays are not validated.
SavedModel decode_model(Unpacker& unpacker, const std::string& name) {
  const std::string first_line = read_model_line(unpacker);
  const long version = parse_integer(first_line.substr(kModelMagic.size())).value_or(0);
  if (version < 1) throw CorruptDataError("its first line has no format version");
  if (version > kModelVersion) {
    throw InputError(std::format(
        "{} is a model of format {}, and this foldgrid reads up to {}; use a newer foldgrid", name,
        version, kModelVersion));
  }
  SavedModel saved_model = decode_model_header(read_model_line(unpacker), name);
  transfer_model_arrays(unpacker, saved_model);
  if (auto* linear_model = std::get_if<LinearModel>(&saved_model.model)) {
    linear_model->weights.resize(saved_model.types.size());
    for (SparseWeights& weights : linear_model->weights) weights = read_weights(unpacker, version);
  }
  if (!unpacker.is_at_end()) throw_inconsistent_arrays();
  return saved_model;
}

/// Unlike input data, a model has no size limit.
SavedModel read_model_file(const Descriptor& file, const std::string& name) {
  Bytes magic(kModelMagic.size());
  magic.resize(file.read_at(0, magic));
  if (!std::ranges::equal(magic, std::as_bytes(std::span(kModelMagic)))) {
    throw InputError(name + " is not a foldgrid model; `foldgrid train` writes one");
  }
  std::uint64_t offset = 0;
  const auto read_bytes = [&](Bytes& bytes, std::uint64_t byte_count) {
    bytes.resize(byte_count);
    if (file.read_at(offset, bytes) < byte_count) throw CorruptDataError("it is truncated");
    offset += byte_count;
  };
  const std::uint64_t checksum_offset = file.size() - sizeof(std::uint64_t);
  RunningChecksum checksum;
  const auto read_chunk = [&](Bytes& chunk) {
    read_bytes(chunk, std::min<std::uint64_t>(kModelChunkBytes, checksum_offset - offset));
    checksum.add(chunk);
  };
  Unpacker unpacker(read_chunk, checksum_offset);
  SavedModel saved_model = decode_model(unpacker, name);

  Bytes stored_checksum;
  read_bytes(stored_checksum, sizeof(std::uint64_t));
  if (stored_checksum != pack(checksum.get_value())) {
    throw CorruptDataError("its checksum does not match");
  }
  if (!std::ranges::all_of(saved_model.evidence,
                           [](const auto& type) { return is_consistent(type); }) ||
      !std::visit([&](const auto& model) { return is_consistent(model, saved_model); },
                  saved_model.model)) {
    throw_inconsistent_arrays();
  }
  return saved_model;
}

void write_model_file(const Descriptor& file, const SavedModel& saved_model) {
  RunningChecksum checksum;
  const auto write_chunk = [&](const Bytes& chunk) {
    checksum.add(chunk);
    file.write(chunk);
  };
  Packer packer(kModelChunkBytes, write_chunk);
  const std::string header =
      std::format("{}{}\n{}\n", kModelMagic, kModelVersion, encode_model_header(saved_model));
  packer.write(std::as_bytes(std::span(header)));
  transfer_model_arrays(packer, saved_model);
  if (const auto* linear_model = std::get_if<LinearModel>(&saved_model.model)) {
    for (const auto& [problems, values] : linear_model->weights) {
      transfer(packer, problems.offsets, problems.items, values);
    }
  }
  write_chunk(packer.take_bytes());
  file.write(pack(checksum.get_value()));
}

}  // namespace

bool is_model_file(const std::filesystem::path& path) {
  return read_file_prefix(path, kModelMagic.size()) == kModelMagic;
}

void check_model_target(const std::filesystem::path& path) {
  if (!path.has_filename()) {
    throw InputError(
        std::format("\"{}\" names no file; write one, as in -o best.model", path.string()));
  }
  std::error_code ignored_error;
  if (std::filesystem::is_other(path, ignored_error)) return;
  // Fitting may take an hour, so an unwritable directory is reported before it starts.
  std::filesystem::path directory = std::filesystem::absolute(path).parent_path();
  while (!std::filesystem::exists(directory, ignored_error)) directory = directory.parent_path();
  if (access((directory / ".").c_str(), W_OK) != 0)
    throw_unwritable(path, {errno, std::generic_category()});

  if (!std::filesystem::exists(path, ignored_error)) return;
  if (is_model_file(path) || read_file_prefix(path, 1) == "") return;
  throw InputError(path.string() + " exists and is not a model; name another file, or remove it");
}

void write_model(const std::filesystem::path& path, const SavedModel& saved_model) {
  check_model_target(path);
  write_file_atomically(path, [&](const Descriptor& file) { write_model_file(file, saved_model); });
}

SavedModel read_model(const std::filesystem::path& path) try {
  if (std::error_code ignored_error; std::filesystem::is_other(path, ignored_error)) {
    throw InputError(path.string() + " is not a regular file; save the model to one");
  }
  return read_model_file(Descriptor(path, O_RDONLY), path.string());
} catch (const std::system_error& error) {
  throw InputError(std::format("cannot read {}: {}", path.string(), error.code().message()));
} catch (const CorruptDataError& error) {
  throw InputError(
      std::format("{} is corrupt: {}; copy it again, or retrain it", path.string(), error.what()));
}

}  // namespace foldgrid
