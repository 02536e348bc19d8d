#include "store/inputs/input_changes.hpp"

#include <format>
#include <ranges>
#include <set>

#include "core/text.hpp"
#include "store/inputs/path_resolver.hpp"

namespace foldgrid {
namespace {

/// Such a path referred to a file descriptor of the recorded run's process.
bool is_descriptor_path(std::string_view path) {
  return path.starts_with("/dev/fd/") || path == "/dev/stdin" || path.starts_with("/proc/");
}

std::optional<InputChange::Kind> compare_input(const std::filesystem::path& file, Digest digest,
                                               const FileStamp& recorded_stamp) {
  std::error_code ignored_error;
  if (status(file, ignored_error).type() == std::filesystem::file_type::not_found) {
    return InputChange::Kind::kMissing;
  }
  const std::optional<FileStamp> stamp = read_file_stamp(file);
  if (!stamp || stamp == recorded_stamp) return std::nullopt;
  const bool has_size_changed = recorded_stamp != FileStamp() && stamp->size != recorded_stamp.size;
  if (has_size_changed || hash_file(file).value_or(digest) != digest) {
    return InputChange::Kind::kModified;
  }
  return std::nullopt;
}

/// The matches of the task's globs that the run did not read.
std::vector<InputChange> find_added_inputs(const TaskRecord& task, const PathResolver& resolver) {
  std::set<std::filesystem::path> known_files;
  for (const InputFile& input : task.inputs) {
    known_files.insert(resolve_path(resolver.resolve(input.path)));
  }
  std::vector<InputChange> additions;
  for (const std::string& pattern : task.data_patterns) {
    if (is_descriptor_path(pattern)) continue;
    for (const std::filesystem::path& file : resolver.match_glob(pattern)) {
      if (!known_files.insert(resolve_path(file)).second) continue;
      const std::filesystem::path display_path =
          pattern.starts_with('/') ? file
                                   : file.lexically_proximate(resolver.get_relocated_path("."));
      additions.push_back({InputChange::Kind::kAdded, display_path.string()});
    }
  }
  return additions;
}

std::string describe_change_group(std::span<const InputChange> changes) {
  constexpr std::size_t kMaxPathCount = 5;
  const bool is_single_file = changes.size() == 1;
  const auto paths =
      changes | std::views::take(kMaxPathCount) | std::views::transform(&InputChange::path);
  const std::string subject =
      is_single_file
          ? "the input file " + changes.front().path
          : std::format("{} input files ({}{})", changes.size(), join_strings(paths, ", "),
                        changes.size() > kMaxPathCount ? ", ..." : "");
  const InputChange::Kind kind = changes.front().kind;
  const char* participle = kind == InputChange::Kind::kModified  ? "changed"
                           : kind == InputChange::Kind::kMissing ? "gone missing"
                                                                 : "been added";
  return std::format("{} {} {} since the run", subject, is_single_file ? "has" : "have",
                     participle);
}

}  // namespace

std::vector<FileStamp> stamp_inputs(std::span<const InputFile> inputs) {
  std::vector<FileStamp> stamps;
  for (const InputFile& input : inputs) {
    // The file may have been edited since it was read, so it is hashed again after the stat.
    const std::optional<FileStamp> stamp = read_file_stamp(input.path);
    stamps.push_back(stamp && hash_file(input.path) == input.digest ? *stamp : FileStamp());
  }
  return stamps;
}

std::optional<std::vector<InputChange>> find_input_changes(
    const Catalog& catalog, const std::filesystem::path& results_path,
    std::span<const std::uint32_t> tasks) {
  const std::optional<PathResolver> resolver = locate_last_run(catalog, results_path);
  if (!resolver) return std::nullopt;
  std::set<InputChange> changes;
  std::set<std::pair<std::string_view, Digest>> visited_inputs;
  for (const std::uint32_t task : tasks) {
    if (!catalog.metadata[task].is_in_grid) continue;
    const TaskRecord& record = catalog.tasks[task];
    for (std::size_t i = 0; i < record.inputs.size(); ++i) {
      const auto& [path, digest] = record.inputs[i];
      if (is_descriptor_path(path) || !visited_inputs.emplace(path, digest).second) continue;
      const FileStamp stamp = record.input_stamps.empty() ? FileStamp() : record.input_stamps[i];
      if (const auto kind = compare_input(resolver->resolve(path), digest, stamp)) {
        changes.insert({*kind, path});
      }
    }
    changes.insert_range(find_added_inputs(record, *resolver));
  }
  return std::ranges::to<std::vector>(changes);
}

std::vector<std::string> describe_input_changes(std::span<const InputChange> changes) {
  const auto has_same_kind = [](const auto& a, const auto& b) { return a.kind == b.kind; };
  return changes | std::views::chunk_by(has_same_kind) |
         std::views::transform(describe_change_group) | std::ranges::to<std::vector>();
}

}  // namespace foldgrid
