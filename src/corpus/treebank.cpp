#include "corpus/treebank.hpp"

namespace foldgrid {

void add_marked_documents(const std::string& file, std::span<const DocumentMarker> markers,
                          Corpus& corpus) {
  const std::uint32_t first_sentence =
      corpus.documents.empty() ? 0 : corpus.documents.back().sentences.end;
  const bool has_markers = !markers.empty();
  for (std::uint32_t sentence = first_sentence; sentence < corpus.sentences.size(); ++sentence) {
    const DocumentMarker* marker = nullptr;
    for (; !markers.empty() && markers.front().sentence == sentence; markers = markers.subspan(1)) {
      marker = &markers.front();
    }
    if (!has_markers || marker != nullptr || sentence == first_sentence) {
      // Sentence ids are not unique: parsers number them from 1 in every file.
      std::string id = marker != nullptr ? marker->id : "";
      const char* prefix = has_markers ? "document:" : "sentence:";
      if (id.empty()) id = prefix + std::to_string(corpus.documents.size() + 1);
      corpus.documents.push_back({std::move(id), file, {sentence, sentence}});
    }
    ++corpus.documents.back().sentences.end;
    corpus.sentences[sentence].document = narrow_size(corpus.documents) - 1;
  }
}

bool has_generated_id(const Document& document) {
  return document.id.starts_with("document:") || document.id.starts_with("sentence:");
}

}  // namespace foldgrid
