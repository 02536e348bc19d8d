#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/notices.hpp"
#include "corpus/corpus.hpp"
#include "corpus/text_file.hpp"

/// The readers of files with one token per line.
namespace foldgrid {

/// Each appends the documents of `file` to `corpus`: one per sentence, if it has no markers.
void read_conllu(const TextFile& file, Corpus& corpus, Notices& notices);
void read_knp(const TextFile& file, Corpus& corpus, Notices& notices);
void read_cabocha(const TextFile& file, Corpus& corpus, Notices& notices);

/// Appends a file with one token per line, the fields `names`, and empty lines between sentences.
/// Each sentence is a document, unless the file has `-DOCSTART-` lines. If every line has one field
/// too few, the field `optional_name` is treated as absent.
void read_columns(const TextFile& file, std::span<const std::string> names,
                  std::string_view optional_name, Corpus& corpus);

/// Marks the first sentence of a document. `id` may be empty.
struct DocumentMarker {
  std::uint32_t sentence = 0;
  std::string id;
};

/// Groups the sentences after the last document of `corpus` into documents of `file`: one per
/// element of the ascending `markers`, or one per sentence if there are no markers.
void add_marked_documents(const std::string& file, std::span<const DocumentMarker> markers,
                          Corpus& corpus);

/// Whether `add_marked_documents` generated the id from the document's index.
bool has_generated_id(const Document& document);

}  // namespace foldgrid
