#include "store/records.hpp"

#include <chrono>
#include <format>

#include "core/process.hpp"
#include "core/version.hpp"

namespace foldgrid {

std::filesystem::path get_default_results_path(const std::string& grid_name) {
  return std::filesystem::path("results") / (grid_name + ".h5");
}

Provenance make_process_provenance(std::string command) {
  std::error_code ignored_error;
  return {.start_time = std::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(
                                                     std::chrono::system_clock::now())),
          .command = std::move(command),
          .version = std::string(get_program_version()),
          .commit = std::string(get_program_commit()),
          .hosts = {get_host_name()},
          .slurm_job = get_env_string("SLURM_JOB_ID"),
          .location = {std::filesystem::current_path(ignored_error).string()}};
}

}  // namespace foldgrid
