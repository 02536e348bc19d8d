#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ragged.hpp"
#include "grid/config_name.hpp"

namespace foldgrid {

enum class ConfigOrigin : std::uint8_t { kGrid, kEarlierGrid, kImported };

/// The configs of a stored task, packed to little more than the size of their names. `add`
/// invalidates all views.
class ConfigRecords {
 public:
  /// An imported system has its name as `name.text` and "imported" as `name.learner`. `types` index
  /// the task's `type_names`. As in the file, each string is truncated at its first NUL.
  void add(const ConfigName& name, ConfigOrigin origin, std::span<const TypeId> types);
  /// Changes every kGrid origin to kEarlierGrid.
  void mark_as_earlier_grid();

  [[nodiscard]] std::size_t size() const { return origins_.size(); }
  [[nodiscard]] ConfigOrigin get_origin(std::size_t index) const { return origins_[index]; }
  [[nodiscard]] std::span<const TypeId> get_types(std::size_t index) const { return types_[index]; }

  [[nodiscard]] ConfigName get_name(std::size_t index) const;
  [[nodiscard]] std::string_view get_text(std::size_t index) const { return get_field(index, 0); }
  [[nodiscard]] std::string_view get_features(std::size_t index) const {
    return get_field(index, 1);
  }
  [[nodiscard]] std::string_view get_learner(std::size_t index) const {
    return schemas_[schema_indices_[index]].learner;
  }
  [[nodiscard]] std::span<const std::string> get_parameter_names(std::size_t index) const {
    return schemas_[schema_indices_[index]].parameter_names;
  }
  [[nodiscard]] std::string_view get_parameter_value(std::size_t index,
                                                     std::size_t parameter_index) const {
    return get_field(index, 2 + parameter_index);
  }

  bool operator==(const ConfigRecords&) const = default;

 private:
  /// The fields that many configs share.
  struct Schema {
    std::string learner;
    std::vector<std::string> parameter_names;

    bool operator==(const Schema&) const = default;
  };

  [[nodiscard]] std::string_view get_field(std::size_t index, std::size_t field_index) const;

  std::vector<Schema> schemas_;
  std::vector<std::uint16_t> schema_indices_;
  /// Per config: the text, the features and each parameter's value, all NUL-terminated.
  RaggedArray<char> fields_;
  RaggedArray<TypeId> types_;
  std::vector<ConfigOrigin> origins_;
};

}  // namespace foldgrid
