#include <algorithm>
#include <format>

#include "core/suggest.hpp"
#include "core/text.hpp"
#include "corpus/libsvm.hpp"
#include "task/formats.hpp"

namespace foldgrid {
namespace {

std::optional<char> parse_delimiter(const TaskSpec& spec) {
  const std::string& text = spec.delimiter;
  if (text.empty()) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  const std::string_view character = text.size() == 1 ? text : trim(text);
  constexpr std::string_view kReservedBytes("\"\n\r\0", 4);
  if (character.size() == 1 && !kReservedBytes.contains(character[0])) return character[0];
  reject_key(spec, "delimiter",
             R"(`delimiter` must be one ASCII character, such as ",", ";", "|" or "\t")");
}

/// Renames the columns of `table` to match those of earlier files, and counts missing columns.
void align_with_earlier_files(Table& table, const std::string& file, Role role,
                              const Fields& fields, Notices& notices) {
  const std::vector<std::string> earlier_names = fields.get_names();
  if (earlier_names.empty()) return;
  std::vector<std::string> sorted_names = table.names;
  std::ranges::sort(sorted_names);
  if (sorted_names == earlier_names) return;
  const auto count_missing_column = [&](const std::string& name, std::string_view file_name) {
    notices.count("columns that a file lacks, and that count as empty there",
                  std::format("\"{}\" in {}", name, file_name));
  };
  for (const std::string& name : earlier_names) {
    const auto match = match_name(name, table.names);
    if (match && (*match == name || !fields.columns.contains(*match))) {
      *std::ranges::find(table.names, *match) = name;
    } else if (role != Role::kExtraTrain) {
      count_missing_column(name, file);
    }
  }
  for (const std::string& name : table.names) {
    if (!fields.columns.contains(name) && fields.size() > 0)
      count_missing_column(name, fields.get_location(0).file);
  }
}

std::string_view get_missing_label_hint(const Table& table, Role role, const Fields& fields) {
  const auto is_known_field = [&](const auto& name) {
    return fields.resolve_name(name).has_value();
  };
  if (role == Role::kTest && std::ranges::all_of(table.names, is_known_field)) {
    return "a test set needs labels; to label this file, use `foldgrid train` and `foldgrid "
           "predict`";
  }
  return table.names.size() == 1 ? "if that is several columns, set the task's `delimiter`"
                                 : "a file without a header needs columns = [...]";
}

}  // namespace

void append_table(Table table, const std::string& file, Role role, Fields& fields,
                  Notices& notices) {
  align_with_earlier_files(table, file, role, fields, notices);
  for (std::size_t i = 0; i < table.names.size(); ++i) {
    std::vector<Symbol> values = std::move(table.columns[i]);
    RaggedArray<Symbol>& column = fields.columns[table.names[i]];
    column.offsets.resize(fields.size() + values.size() + 1, column.offsets.back());
    std::size_t item_count = column.items.size();
    for (std::size_t row = fields.size(); const Symbol value : values) {
      item_count += value != kEmpty ? 1 : 0;
      column.offsets[++row] = narrow<std::uint32_t>(item_count);
    }
    if (item_count < column.items.size() + values.size()) std::erase(values, kEmpty);
    if (column.items.empty()) {
      column.items = std::move(values);
    } else {
      column.items.append_range(values);
    }
  }
  if (table.lines.empty()) return;
  const Symbol file_symbol = fields.corpus.strings.intern(file);
  for (const std::uint32_t line : table.lines) fields.origins.push_back({file_symbol, line});
}

void read_table_rows(Source& source, const std::filesystem::path& file, Role role, Fields& fields) {
  const TaskSpec& spec = source.get_spec();
  const std::string requested_label = spec.get_label_or_default();
  const std::string label = match_name(requested_label, spec.columns).value_or(requested_label);
  const TableOptions options{.delimiter = parse_delimiter(spec),
                             .columns = spec.columns,
                             .label = label,
                             .is_label_optional = role == Role::kNew,
                             .keeps_empty_rows = true};
  Notices& notices = source.get_notices();
  Table table = notices.call_with_code(NoticeCode::kTableLayout, [&] {
    return read_table(source.load_text(file), options, fields.corpus.strings, notices);
  });
  if (role != Role::kNew && !match_name(label, table.names)) {
    reject_key(spec, "label", "unknown column \"{}\" for `label` in {} ({}); {}", label,
               file.string(), suggest_name(label, table.names),
               get_missing_label_hint(table, role, fields));
  }
  if (table.is_named_by_first_row && fields.size() > 0) {
    throw InputError({file.string()},
                     "this file has no header, so its columns cannot be matched with those of the "
                     "other files; name the columns with columns = [...]");
  }
  append_table(std::move(table), file.string(), role, fields, notices);
}

void read_libsvm_rows(Source& source, const std::filesystem::path& file, Role /*role*/,
                      Fields& fields) {
  const TextFile text = source.load_text(file);
  // Unused capacity is never paged in, so overestimating is free.
  constexpr std::size_t kMinBytesPerValue = 4;
  if (fields.sparse_rows.empty())
    fields.sparse_rows.items.reserve(text.text.size() / kMinBytesPerValue);
  LibsvmRow row;
  for (LineReader lines(text); read_libsvm_row(lines, row);) {
    fields.add_instance(text.name, lines.get_number());
    fields.sparse_rows.add_row(row.values);
    for (const std::string& label : row.labels) fields.add_value("label", label);
    if (!row.query.empty()) fields.add_value("document", row.query);
  }
}

void add_rows(Source& source, Files files, Role role, Fields& fields) {
  for (const std::filesystem::path& file : files) {
    const std::size_t initial_size = fields.size();
    find_format(source.get_spec(), file).read_rows(source, file, role, fields);
    if (fields.size() == initial_size)
      source.get_notices().count("files without rows", file.string());
  }
}

}  // namespace foldgrid
