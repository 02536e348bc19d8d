#include "task/kinds.hpp"

namespace foldgrid {

void add_tokens(Source& source, Files files, Role role, Fields& fields) {
  Corpus& corpus = fields.corpus;
  for (const std::filesystem::path& file : files) {
    const std::size_t first_sentence = corpus.sentences.size();
    source.read_tokens(file, corpus, role);
    if (corpus.sentences.size() == first_sentence) {
      source.get_notices().count("files without tokens", file.string());
    }
    if (fields.size() == 0) {
      fields.origins.reserve(corpus.get_token_count());
      fields.anchors.reserve(corpus.get_token_count());
    }
    // A `columns` file may have a token field of this name, which a column would shadow.
    RaggedArray<Symbol>* documents =
        corpus.columns.contains("document") ? nullptr : &fields.columns["document"];

    for (const Sentence& sentence : std::span(corpus.sentences).subspan(first_sentence)) {
      const Symbol document = corpus.strings.intern(corpus.documents[sentence.document].id);
      for (std::uint32_t token = sentence.tokens.begin; token < sentence.tokens.end; ++token) {
        fields.add_instance(file.native(), sentence.line);
        fields.anchors.push_back({token, token + 1});
        if (documents == nullptr) continue;
        if (document != kEmpty) documents->items.push_back(document);
        documents->end_row();
      }
    }
  }
}

}  // namespace foldgrid
