#include <fnmatch.h>

#include <algorithm>
#include <format>
#include <system_error>
#include <utility>

#include "core/text.hpp"
#include "corpus/text_file.hpp"

namespace foldgrid {
namespace {

namespace fs = std::filesystem;

/// Appends the entries of `directory` that match `component`. An existing name matches literally,
/// so "run [2]" needs no escapes. Names are compared in NFC, because macOS decomposes accents.
void match_path_component(const fs::path& directory, const fs::path& component,
                          std::vector<fs::path>& matches) {
  std::error_code ignored_error;
  if (fs::exists(directory / component, ignored_error)) {
    matches.push_back(directory / component);
    return;
  }
  const bool is_recursive = component == "**";
  if (is_recursive) matches.push_back(directory);
  const std::string pattern = to_nfc(component.string());
  for (const auto& entry :
       fs::directory_iterator(directory.empty() ? "." : directory, ignored_error)) {
    const fs::path name = entry.path().filename();
    const std::string nfc_name = to_nfc(name.string());
    if (nfc_name != pattern && fnmatch(pattern.c_str(), nfc_name.c_str(), FNM_PERIOD) != 0)
      continue;
    if (!is_recursive) {
      matches.push_back(directory / name);
    } else if (entry.is_directory(ignored_error) && !entry.is_symlink(ignored_error)) {
      match_path_component(directory / name, component, matches);
    }
  }
}

}  // namespace

std::vector<fs::path> expand_glob(const std::string& pattern, const Location& location) {
  std::vector<fs::path> matches(1);
  for (const fs::path& component : fs::path(pattern)) {
    for (const fs::path& directory : std::exchange(matches, {})) {
      match_path_component(directory, component, matches);
    }
  }
  const std::size_t directory_count = std::erase_if(matches, [](const fs::path& path) {
    std::error_code ignored_error;
    return path.empty() || fs::is_directory(path, ignored_error);
  });
  if (matches.empty() && directory_count > 0 && !pattern.empty()) {
    throw InputError(
        location, std::format(R"("{}" is a directory; name the files in it, as in "{}")", pattern,
                              (fs::path(pattern) / "*").string()));
  }
  if (matches.empty()) {
    throw InputError(location, std::format("no file matches \"{}\"; check the path (in a grid, a "
                                           "relative one starts at the grid file's directory)",
                                           pattern));
  }
  std::ranges::sort(matches, {}, &fs::path::native);
  return matches;
}

fs::path resolve_path(const fs::path& path) {
  std::error_code error;
  fs::path canonical_path = fs::canonical(path, error);
  return error ? path : canonical_path;
}

}  // namespace foldgrid
