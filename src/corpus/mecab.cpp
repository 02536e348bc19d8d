#include "core/error.hpp"
#include "corpus/tokenizer.hpp"

#ifdef FOLDGRID_HAS_MECAB

#include <mecab.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <format>
#include <memory>
#include <stdexcept>

#include "core/text.hpp"
#include "corpus/japanese.hpp"

namespace foldgrid {
namespace {

class MecabSplitter {
 public:
  MecabSplitter() : model_(MeCab::createModel("")) {
    constexpr std::string_view kHint =
        "install one in UTF-8 (Debian: mecab-ipadic-utf8), or set MECABRC to a file that names it";
    if (!model_) {
      throw InputError(std::format("tokenizer = \"mecab\" finds no dictionary ({}); {}",
                                   trim(MeCab::getLastError()), kHint));
    }
    const MeCab::DictionaryInfo& dictionary = *model_->dictionary_info();
    if (ucnv_compareNames(dictionary.charset, "UTF-8") != 0) {
      throw InputError(std::format("MeCab's dictionary {} is in {}; {}", dictionary.filename,
                                   dictionary.charset, kHint));
    }
    tagger_.reset(model_->createTagger());
    lattice_.reset(model_->createLattice());
  }

  std::vector<Range> operator()(std::string_view text, std::span<const std::uint32_t> boundaries,
                                Corpus& corpus) {
    // With a boundary constraint, MeCab's time is quadratic in the sentence length.
    constexpr std::uint32_t kWindowBytes = 4096;
    std::vector<Range> words;
    MorphemeAppender appender(corpus);
    for (Range window; window.end < text.size();) {
      window = {window.end, std::min(window.end + kWindowBytes, narrow_size(text))};
      while (window.end < text.size() && U8_IS_TRAIL(text[window.end])) ++window.end;
      parse_window(text, window, boundaries);
      for (const MeCab::Node* node = lattice_->bos_node()->next; node->next != nullptr;
           node = node->next) {
        const auto begin =
            window.begin + narrow<std::uint32_t>(node->surface - lattice_->sentence());
        if (begin >= window.end) break;
        const std::string_view form = text.substr(begin, node->length);
        if (trim(form).empty()) continue;
        appender.append(parse_mecab_features(form, node->feature));
        words.push_back({begin, begin + node->length});
      }
    }
    return words;
  }

 private:
  void parse_window(std::string_view text, Range window,
                    std::span<const std::uint32_t> boundaries) {
    lattice_->set_sentence(text.data() + window.begin, window.size());
    for (auto boundary = std::ranges::upper_bound(boundaries, window.begin);
         boundary != boundaries.end() && *boundary < window.end; ++boundary) {
      // Whitespace already ends a word, and a constraint after it would make it a token.
      if (trim(text.substr(*boundary - 1, 2)).size() < 2) continue;
      lattice_->set_boundary_constraint(*boundary - window.begin, MECAB_TOKEN_BOUNDARY);
    }
    if (!tagger_->parse(lattice_.get())) {
      throw std::runtime_error(std::format("MeCab: {}", lattice_->what()));
    }
  }

  std::unique_ptr<MeCab::Model> model_;
  std::unique_ptr<MeCab::Tagger> tagger_;
  std::unique_ptr<MeCab::Lattice> lattice_;
};

}  // namespace

WordSplitter make_mecab_splitter() { return MecabSplitter(); }

}  // namespace foldgrid

#else

namespace foldgrid {

WordSplitter make_mecab_splitter() {
  throw InputError(
      "tokenizer = \"mecab\" needs MeCab, and this foldgrid was built without it; install it "
      "(Debian: libmecab-dev and mecab-ipadic-utf8) and build again, or give `parses`");
}

}  // namespace foldgrid

#endif
