#include <absl/strings/str_replace.h>
#include <fcntl.h>

#include <format>
#include <ranges>

#include "core/descriptor.hpp"
#include "core/stop.hpp"
#include "core/text.hpp"
#include "store/format/format.hpp"
#include "store/hdf5/table.hpp"

namespace foldgrid::results_format {
namespace {

/// "/" and "." are special in HDF5 paths.
std::string escape_group_name(const std::string& task_name) {
  return task_name == "." ? "%2E" : absl::StrReplaceAll(task_name, {{"%", "%25"}, {"/", "%2F"}});
}

void write_runs(const h5::Handle& file, std::span<const Provenance> runs) {
  const auto make_column = [&](std::string Provenance::* field) {
    return [runs, field](std::size_t i) -> std::string_view { return runs[i].*field; };
  };
  std::vector<std::string> hosts;
  for (const Provenance& run : runs) hosts.push_back(join_strings(run.hosts, " "));
  h5::TableWriter(runs.size())
      .add_texts("started", make_column(&Provenance::start_time))
      .add_texts("command", make_column(&Provenance::command))
      .add_texts("version", make_column(&Provenance::version))
      .add_texts("commit", make_column(&Provenance::commit))
      .add_texts("hosts", [&](std::size_t i) -> std::string_view { return hosts[i]; })
      .add_texts("slurm_job", make_column(&Provenance::slurm_job))
      .add_integers("ranks", [&](std::size_t i) { return runs[i].rank_count; })
      .add_integers("threads", [&](std::size_t i) { return runs[i].thread_count; })
      .write(file, "runs");
}

std::vector<Provenance> read_runs(const h5::Handle& file) {
  std::vector<Provenance> runs;
  const auto columns = {"started", "command",   "version", "commit",
                        "hosts",   "slurm_job", "ranks",   "threads"};
  for (h5::TableRow& row : h5::read_rows(file, "runs", columns)) {
    Provenance run{row.read_text(), row.read_text(), row.read_text(), row.read_text()};
    const std::string hosts = row.read_text();
    for (const std::string_view host : split_on_whitespace(hosts)) run.hosts.emplace_back(host);
    run.slurm_job = row.read_text();
    run.rank_count = row.read_index();
    run.thread_count = row.read_index();
    runs.push_back(std::move(run));
  }
  return runs;
}

void write_run_locations(const h5::Handle& file, std::span<const Provenance> runs) {
  const auto make_column = [&](std::string RunLocation::* field) {
    return [runs, field](std::size_t i) -> std::string_view { return runs[i].location.*field; };
  };
  h5::TableWriter(runs.size())
      .add_texts("working_directory", make_column(&RunLocation::working_directory))
      .add_texts("results_path", make_column(&RunLocation::results_path))
      .add_texts("grid_path", make_column(&RunLocation::grid_path))
      .add_texts("base_directory", make_column(&RunLocation::base_directory))
      .write(file, "run_locations");
}

void read_run_locations(const h5::Handle& file, std::span<Provenance> runs) {
  if (!h5::has_member(file, "run_locations")) return;
  std::vector<RunLocation> locations;
  const auto columns = {"working_directory", "results_path", "grid_path", "base_directory"};
  for (h5::TableRow& row : h5::read_rows(file, "run_locations", columns)) {
    locations.push_back({row.read_text(), row.read_text(), row.read_text(), row.read_text()});
  }
  h5::check_row_count("run_locations", locations.size(), runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i].location = std::move(locations[i]);
}

void write_task_list(const h5::Handle& file, const Catalog& catalog) {
  const auto& tasks = catalog.tasks;
  const auto& metadata = catalog.metadata;
  h5::TableWriter(tasks.size())
      .add_texts("name", [&](std::size_t i) -> std::string_view { return tasks[i].name; })
      .add_integers("folds", [&](std::size_t i) { return tasks[i].fold_count; })
      .add_integers("repeats", [&](std::size_t i) { return tasks[i].repeat_count; })
      .add_integers("instances", [&](std::size_t i) { return metadata[i].instance_count; })
      .add_integers("tested", [&](std::size_t i) { return metadata[i].tested_count; })
      .add_integers("in_grid", [&](std::size_t i) { return metadata[i].is_in_grid; })
      .add_uint64s("seed", [&](std::size_t i) { return metadata[i].seed; })
      .write(file, "tasks");
}

void read_task_list(const h5::Handle& file, Catalog& catalog) {
  const auto columns = {"name", "folds", "repeats", "instances", "tested", "in_grid", "seed"};
  for (h5::TableRow& row : h5::read_rows(file, "tasks", columns)) {
    TaskRecord& task = catalog.tasks.emplace_back();
    TaskMetadata& metadata = catalog.metadata.emplace_back();
    task.name = row.read_text();
    task.fold_count = row.read_index();
    task.repeat_count = row.read_index();
    metadata.instance_count = row.read_index();
    metadata.tested_count = row.read_index();
    metadata.is_in_grid = row.read_index(2) == 1;
    metadata.seed = row.read_number<std::uint64_t>();
  }
}

/// The labels, the input files with the warnings about their data, and the keys of the repeats.
void write_task_metadata(const h5::Handle& group, const TaskRecord& task,
                         const TaskMetadata& metadata) {
  h5::write_texts(group, "labels", metadata.label_names);
  h5::TableWriter(task.inputs.size())
      .add_texts("path", [&](std::size_t i) -> std::string_view { return task.inputs[i].path; })
      .add_digests("hash", [&](std::size_t i) { return task.inputs[i].digest; })
      .write(group, "inputs");
  if (const auto& stamps = task.input_stamps; !stamps.empty()) {
    h5::TableWriter(stamps.size())
        .add_uint64s("size", [&](std::size_t i) { return stamps[i].size; })
        .add_uint64s("mtime", [&](std::size_t i) { return stamps[i].mtime_ns; })
        .add_uint64s("ctime", [&](std::size_t i) { return stamps[i].ctime_ns; })
        .write(group, "input_stamps");
  }
  if (!task.data_patterns.empty()) h5::write_texts(group, "data_patterns", task.data_patterns);
  if (task.warnings) h5::write_texts(group, "warnings", *task.warnings, "text");
  h5::TableWriter(task.repeat_count)
      .add_digests("key", [&](std::size_t i) { return metadata.repeat_keys[i]; })
      .write(group, "repeats");
}

void read_task_metadata(const h5::Handle& group, TaskRecord& task, TaskMetadata& metadata) {
  metadata.label_names = h5::read_texts(group, "labels");
  for (h5::TableRow& row : h5::read_rows(group, "inputs", {"path", "hash"})) {
    task.inputs.push_back({row.read_text(), row.read_digest()});
  }
  if (h5::has_member(group, "input_stamps")) {
    for (h5::TableRow& row : h5::read_rows(group, "input_stamps", {"size", "mtime", "ctime"})) {
      const auto read_uint64 = [&] { return row.read_number<std::uint64_t>(); };
      task.input_stamps.push_back({read_uint64(), read_uint64(), read_uint64()});
    }
    h5::check_row_count("input_stamps", task.input_stamps.size(), task.inputs.size());
  }
  if (h5::has_member(group, "data_patterns")) {
    task.data_patterns = h5::read_texts(group, "data_patterns");
  }
  if (h5::has_member(group, "warnings")) task.warnings = h5::read_texts(group, "warnings", "text");
  for (h5::TableRow& row : h5::read_rows(group, "repeats", {"key"})) {
    metadata.repeat_keys.push_back(row.read_digest());
  }
  h5::check_row_count("repeats", metadata.repeat_keys.size(), task.repeat_count);
  const auto check_positive = [&](const char* field, std::uint32_t count) {
    if (count > 0) return;
    throw CorruptDataError(
        std::format("task \"{}\": {} is 0, expected at least 1", task.name, field));
  };
  check_positive("fold_count", task.fold_count);
  check_positive("repeat_count", task.repeat_count);
  check_positive("tested_count", metadata.tested_count);
}

}  // namespace

void write_file(const std::filesystem::path& path, const std::string& generation,
                const Catalog& catalog, std::span<const TaskArraySource> arrays) {
  h5::Handle file = h5::create_file(path);
  h5::write_attribute(file, "format", std::string(kName));
  h5::write_attribute(file, "format_version", kVersion);
  h5::write_attribute(file, "generation", generation);
  h5::TableWriter(1)
      .add_texts("name", [&](std::size_t) -> std::string_view { return catalog.grid_name; })
      .add_texts("text", [&](std::size_t) -> std::string_view { return catalog.grid_text; })
      .write(file, "grid");
  write_runs(file, catalog.provenance);
  write_run_locations(file, catalog.provenance);
  write_task_list(file, catalog);

  // Used to start the write-back of a large file while its remainder is assembled.
  const Descriptor descriptor(path, O_RDONLY);
  h5::Handle groups = h5::create_group(file, "task");
  for (std::size_t i = 0; i < catalog.tasks.size(); ++i) {
    const TaskRecord& task = catalog.tasks[i];
    const TaskMetadata& metadata = catalog.metadata[i];
    h5::Handle group = h5::create_group(groups, escape_group_name(task.name));
    write_task_metadata(group, task, metadata);
    if (arrays[i].stored_instances != nullptr) {
      copy_instances(*arrays[i].stored_instances, group);
    } else {
      write_instances(group, *arrays[i].instances);
    }
    write_folds(group, *arrays[i].folds);
    write_configs(group, task, metadata);
    write_cells(group, task, metadata.cells);
    write_predictions(group, task, metadata, arrays[i], [&] {
      throw_if_stopped();
      descriptor.start_sync();
    });
    group.close();
  }
  groups.close();
  file.close();
}

Catalog read_catalog(const h5::Handle& file) {
  Catalog catalog;
  for (h5::TableRow& row : h5::read_rows(file, "grid", {"name", "text"})) {
    catalog.grid_name = row.read_text();
    catalog.grid_text = row.read_text();
  }
  catalog.provenance = read_runs(file);
  read_run_locations(file, catalog.provenance);
  read_task_list(file, catalog);
  for (auto [task, metadata] : std::views::zip(catalog.tasks, catalog.metadata)) {
    const h5::Handle group = open_task(file, task.name);
    read_task_metadata(group, task, metadata);
    read_configs(group, task, metadata);
    metadata.cells = read_cells(group, task);
  }
  return catalog;
}

h5::Handle open_task(const h5::Handle& file, const std::string& name) {
  return h5::open_group(file, "task/" + escape_group_name(name));
}

}  // namespace foldgrid::results_format
