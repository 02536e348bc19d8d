#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace foldgrid {

/// A number as spreadsheets show it ("$1,234.50", "(7)", "12 %"; with the decimal mark ',' also
/// "1.234,5 €"), rewritten as `parse_number` takes it. A currency or percent sign is dropped, and
/// does not scale the number. Nothing if the text is no such number. `text` is valid UTF-8.
std::optional<std::string> normalize_amount(std::string_view text, char decimal_mark);

}  // namespace foldgrid
