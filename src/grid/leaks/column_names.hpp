#pragma once

#include <string>
#include <string_view>

/// What the name of a column suggests about its contents.
namespace foldgrid {

/// `id`, `user_id`, `OrderID`, `Unnamed: 0`.
bool is_id_name(const std::string& name);

/// `patient`, `Speaker name`, `subjectNo`, `user_id`; not `patient_age`.
bool is_subject_name(std::string_view name);

/// A value that shows a column `subject` to be a field of study: `Math`, `history`.
bool is_school_subject(std::string_view value);

/// `index`, `row_number`, and the name that a first column without a header gets.
bool is_index_name(std::string_view name);

/// `year`, `fiscal_year`.
bool is_year_name(std::string_view name);

/// A period shorter than a year: `month`, `week_no`, `quarter`.
bool is_subyear_name(std::string_view name);

/// A token field that holds the text itself: `form`, `lemma`, `head.form`.
bool is_word_field_name(std::string_view name);

}  // namespace foldgrid
