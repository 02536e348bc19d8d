#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "task/task.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"

namespace foldgrid::test {

inline std::string get_temporal_fixture(const std::string& pattern) {
  return (get_source_directory() / "tests/data/temporal" / pattern).string();
}

/// The links of one subtask, looked up by id.
class LoadedLinks {
 public:
  explicit LoadedLinks(const TaskSpec& spec) : task(load_training_data(spec, 1, notices)) {}

  /// The field's values in byte order, with spaces between them.
  [[nodiscard]] std::string get_value(const std::string& id, const std::string& field) const {
    const auto iterator = std::ranges::find(task.instances.ids, id);
    BOOST_REQUIRE_MESSAGE((iterator != task.instances.ids.end()), "no link " << id);
    std::vector<std::string_view> values;
    for (const Symbol symbol :
         task.fields.columns.at(field)[iterator - task.instances.ids.begin()]) {
      values.push_back(task.fields.corpus.strings[symbol]);
    }
    std::ranges::sort(values);
    return join_strings(values, " ");
  }

  void check_fields(const std::string& id, const std::map<std::string, std::string>& fields) const {
    for (const auto& [field, expected] : fields) {
      BOOST_TEST_INFO(id << " " << field);
      BOOST_TEST(get_value(id, field) == expected);
    }
  }

  /// In the order of the files, with spaces between them.
  [[nodiscard]] std::string format_labels() const {
    std::vector<std::string> names;
    for (const LabelId label : task.instances.gold.items) {
      names.push_back(task.instances.label_names[to_index(label)]);
    }
    return join_strings(names, " ");
  }

  [[nodiscard]] std::string format_warnings() const {
    return join_strings(notices.format_lines(), "\n");
  }

  Notices notices;
  Task task;
};

}  // namespace foldgrid::test
