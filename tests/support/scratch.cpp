#include "tests/support/scratch.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <format>
#include <fstream>
#include <sstream>

#include "core/text.hpp"
#include "tests/support/paths.hpp"

namespace foldgrid::test {

ScratchDirectory::ScratchDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "foldgrid-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored_error;
  std::filesystem::remove_all(path_, ignored_error);
}

std::filesystem::path ScratchDirectory::write_file(const std::string& name,
                                                   std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string ScratchDirectory::read_text(const std::string& name) const {
  return read_file(path_ / name);
}

CommandResult ScratchDirectory::run_script(const std::string& script) const {
  const ScratchDirectory stream_directory;
  setenv("SCRATCH", path_.c_str(), 1);
  setenv("STREAMS", stream_directory.get_path().c_str(), 1);
  setenv("SOURCE", get_source_directory().c_str(), 1);
  setenv("BUILD", get_build_directory().c_str(), 1);
  if (!get_data_directory().empty()) setenv("FOLDGRID_DATA", get_data_directory().c_str(), 1);
  stream_directory.write_file("script", R"(set -o pipefail
export PATH="$BUILD:$PATH" OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
cd "$SCRATCH"
)" + script);
  const char* command = R"(bash "$STREAMS/script" </dev/null >"$STREAMS/out" 2>"$STREAMS/err")";
  const int status = std::system(command);  // NOLINT(bugprone-command-processor)
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, stream_directory.read_text("out"),
          stream_directory.read_text("err")};
}

std::string ScratchDirectory::capture_output(const std::string& script) const {
  CommandResult result = run_script("set -e\n" + script);
  if (result.status != 0) {
    throw std::runtime_error(
        std::format("`{}` exited with {}:\n{}", script, result.status, result.err));
  }
  return std::move(result.out);
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::vector<TsvRow> parse_tsv(std::string_view text) {
  const auto lines = split(text, '\n');
  const auto header = split(lines.front(), '\t');
  std::vector<TsvRow> rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].empty()) continue;
    const auto cells = split(lines[i], '\t');
    TsvRow& row = rows.emplace_back();
    for (std::size_t j = 0; j < header.size(); ++j) row.emplace(header[j], cells.at(j));
  }
  return rows;
}

}  // namespace foldgrid::test
