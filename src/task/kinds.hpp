#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "corpus/analyser.hpp"
#include "task/fields.hpp"
#include "task/instances.hpp"
#include "task/source.hpp"

/// The kinds of instance. Each `add_` function appends the instances of all the files of one role.
/// The corpus's own ids, documents and labels go in the fields "id", "document" and "label", which
/// the task's `id`, `group` and `label` default to; a table has only the columns of its header.
namespace foldgrid {

using Files = std::span<const std::filesystem::path>;

void add_rows(Source& source, Files files, Role role, Fields& fields);
void add_tokens(Source& source, Files files, Role role, Fields& fields);
void add_adjective_phrases(Source& source, Files files, Role role, Fields& fields);
void add_adjectival_noun_phrases(Source& source, Files files, Role role, Fields& fields);
/// Also fills "lexelt", which `split_by` defaults to.
void add_lexical_samples(Source& source, Files files, Role role, Fields& fields);
void add_temporal_links(Source& source, Files files, Role role, Fields& fields);

/// The running text of `file`, as the Analyser receives it: the input for an external parser.
std::vector<RawDocument> read_lexical_sample_texts(Source& source,
                                                   const std::filesystem::path& file);
std::vector<RawDocument> read_temporal_link_texts(Source& source,
                                                  const std::filesystem::path& file);

/// The mixed and coarse scores that the task's `sensemap` gives these labels.
std::vector<Scoring> read_sense_scorings(Source& source, std::span<const std::string> label_names);

}  // namespace foldgrid
