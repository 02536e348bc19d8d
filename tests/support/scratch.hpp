#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace foldgrid::test {

struct CommandResult {
  int status = 0;
  std::string out;
  std::string err;
};

/// A temporary directory, removed at the end, to write files and run commands in.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  [[nodiscard]] const std::filesystem::path& get_path() const { return path_; }

  /// Returns the file's full path.
  std::filesystem::path write_file(const std::string& name, std::string_view bytes) const;
  [[nodiscard]] std::string read_text(const std::string& name) const;

  /// Runs a bash script in the directory. `foldgrid` is on the PATH, $SOURCE is the checkout, and
  /// `mpirun` may run as root and oversubscribe.
  [[nodiscard]] CommandResult run_script(const std::string& script) const;
  /// The script's standard output; throws, with its standard error, unless it succeeds.
  std::string capture_output(const std::string& script) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

using TsvRow = std::map<std::string, std::string>;

/// The rows below the header, by column name.
std::vector<TsvRow> parse_tsv(std::string_view text);

}  // namespace foldgrid::test
