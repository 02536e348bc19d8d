
#include <format>
#include <set>

#include "core/random.hpp"
#include "feature/features.hpp"
#include "feature/overlap.hpp"
#include "tests/feature/reference_features.hpp"
#include "tests/task/loading.hpp"

namespace foldgrid::test {
namespace {

std::string draw_choice(Random& random, std::initializer_list<std::string_view> choices) {
  return std::string(choices.begin()[random.draw_index(choices.size())]);
}

/// Forms are short texts, lemmas may be empty, and XPOS holds numbers.
std::string generate_conllu(Random& random, std::size_t sentence_count) {
  std::string text;
  for (std::size_t sentence = 0; sentence < sentence_count; ++sentence) {
    for (std::size_t token = 1, size = 1 + random.draw_index(7); token <= size; ++token) {
      std::string form =
          draw_choice(random, {"a", "A", "Été", "don't", "3.5", "東京タワー", "𝒳y", "(b"});
      while (random.draw_index(3) == 0)
        form += draw_choice(random, {" a", ",", ".", " B2)", "-x", "!?", " é;"});
      text += std::format("{}\t{}", token, form);
      text += '\t' + draw_choice(random, {"_", "p", "P", "pq"});
      text += '\t' + draw_choice(random, {"N", "V"});
      text += '\t' + draw_choice(random, {"_", "NA", "-4", "0", "1", "1.0", "1", "2.5", "7", "30"});
      text += '\t' + draw_choice(random, {"f", "g", "h"}) + "\t0\troot\t_\t_\n";
    }
    text += '\n';
  }
  return text;
}

TemplateTerm generate_term(Random& random) {
  using enum TemplateFunction;
  TemplateTerm term{.field = draw_choice(random, {"form", "form", "lemma", "xpos"})};
  term.offsets.first = term.offsets.last = static_cast<int>(random.draw_index(7)) - 3;
  term.offsets.is_range = random.draw_index(3) == 0;
  if (term.offsets.is_range) term.offsets.last += 1 + static_cast<int>(random.draw_index(4));
  if (term.field == "xpos" && random.draw_index(4) > 0) {
    const bool is_binned = term.offsets.is_range || random.draw_index(2) == 0;
    term.calls = {{is_binned ? kBins : kNumber, narrow<std::uint32_t>(2 + random.draw_index(5))}};
    return term;
  }
  for (std::size_t call_count = random.draw_index(3); call_count > 0; --call_count) {
    const std::array functions{kLower, kPrefix, kSuffix, kShape, kWords};
    term.calls.push_back(
        {functions[random.draw_index(5)], narrow<std::uint32_t>(1 + random.draw_index(4))});
  }
  return term;
}

/// By canonical text.
using TemplateMap = std::map<std::string, Template>;

TemplateMap generate_templates(Random& random) {
  TemplateMap templates;
  for (std::size_t count = 1 + random.draw_index(2); count > 0; --count) {
    Template terms{generate_term(random)};
    while (terms.size() < 3 && random.draw_index(3) == 0) terms.push_back(generate_term(random));
    templates[to_string(terms)] = terms;
  }
  return templates;
}

/// By part, template and value.
using NamedEvidence = std::map<std::string, float>;

NamedEvidence compute_reference_evidence(const Task& task, const TemplateMap& templates,
                                         std::size_t i) {
  const std::size_t part = task.instances.parts.empty() ? 0 : to_index(task.instances.parts[i]);
  NamedEvidence evidence;
  for (const auto& [source, terms] : templates) {
    for (const auto& [value, real] : compute_reference_values(task, terms, i)) {
      evidence[std::format("{} {}={}", part, source, value)] = real;
    }
  }
  return evidence;
}

void compare_with_reference(const Task& task, const Features& features, std::size_t t,
                            const TemplateMap& templates) {
  const TypeEvidence& type = features.dataset.types[t];
  std::map<std::string, std::size_t> id_by_name;
  for (std::size_t i = 0; i < type.rows.size(); ++i) {
    NamedEvidence actual_evidence;
    for (std::size_t item = type.rows.offsets[i]; item < type.rows.offsets[i + 1]; ++item) {
      const EvidenceName name = features.names->get_name(narrow<TypeId>(t), type.rows.items[item]);
      const std::string text =
          std::format("{} {}={}", to_index(name.part), name.source, name.value);
      actual_evidence[text] = type.values.empty() ? 1 : type.values[item];
      BOOST_REQUIRE_EQUAL(id_by_name.emplace(text, id_by_name.size()).first->second,
                          to_index(type.rows.items[item]));
    }
    BOOST_REQUIRE_EQUAL(actual_evidence.size(), type.rows[i].size());
    BOOST_REQUIRE_EQUAL(std::format("{}", actual_evidence),
                        std::format("{}", compute_reference_evidence(task, templates, i)));
  }
  BOOST_TEST(type.evidence_count == id_by_name.size());
}

Overlap count_reference_overlap(const Dataset& dataset) {
  const std::vector<FoldId>& folds = dataset.folds.assignments.front();
  Overlap overlap;
  for (std::size_t i = 0; i < dataset.size(); ++i) {
    if (folds[i] == kNeverTested) continue;
    std::set<LabelId> duplicate_labels;
    for (std::size_t j = 0; j < dataset.size(); ++j) {
      const auto has_equal_rows = [&](const TypeEvidence& type) {
        return std::ranges::is_permutation(type.rows[i], type.rows[j]);
      };
      if (folds[j] != folds[i] && dataset.parts[j] == dataset.parts[i] &&
          std::ranges::all_of(dataset.types, has_equal_rows)) {
        duplicate_labels.insert(dataset.get_label(j));
      }
    }
    ++overlap.tested_count;
    overlap.equal_count += duplicate_labels.empty() ? 0 : 1;
    overlap.equal_label_count += duplicate_labels.count(dataset.get_label(i));
  }
  return overlap;
}

}  // namespace

struct RandomCorpusFixture : TaskFixture {
  Task load_random_task(Random& random) {
    spec.label = "pos";
    spec.split_by = random.draw_index(3) == 0 ? "feats" : "";
    spec.train = write_file("train.conllu", generate_conllu(random, 8));
    spec.test.clear();
    if (random.draw_index(2) == 0)
      spec.test = write_file("test.conllu", generate_conllu(random, 3));
    return load();
  }
};

BOOST_FIXTURE_TEST_SUITE(reference_test, RandomCorpusFixture)

BOOST_AUTO_TEST_CASE(random_templates_give_the_evidence_of_the_reference) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      Random random{seed};
      Task task = load_random_task(random);
      // A marked word that a tokenizer split covers several tokens.
      for (Range& anchor : task.fields.anchors) {
        const Corpus& corpus = task.fields.corpus;
        const Range sentence = corpus.sentences[corpus.find_sentence(anchor.begin)].tokens;
        if (anchor.end < sentence.end && random.draw_index(5) == 0) ++anchor.end;
      }
      std::vector<TemplateMap> templates;
      std::vector<TypeSpec> types;
      for (const char* name : {"a", "b", "c", "d", "e", "f"}) {
        types.push_back({.name = name});
        for (const auto& [text, terms] : templates.emplace_back(generate_templates(random))) {
          types.back().templates.push_back(text);
        }
      }
      const Features features = extract_features(task, types, {}, notices);
      for (std::size_t t = 0; t < types.size(); ++t) {
        compare_with_reference(task, features, t, templates[t]);
        const Features single_type_features = extract_features(task, {&types[t], 1}, {}, notices);
        BOOST_TEST((single_type_features.dataset.types.front().digest ==
                    features.dataset.types[t].digest));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(equal_instances_are_those_that_the_reference_finds) {
  const std::vector<TypeSpec> types{{"a", {"lemma"}}, {"b", {"lower(lemma[-1..1])"}}};
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random{seed};
    const Task task = load_random_task(random);
    const Dataset dataset = extract_features(task, types, {}, notices).dataset;
    const Overlap actual = count_overlap(dataset);
    const Overlap expected = count_reference_overlap(dataset);
    BOOST_TEST(actual.tested_count == expected.tested_count);
    BOOST_TEST(actual.equal_count == expected.equal_count);
    BOOST_TEST(actual.equal_label_count == expected.equal_label_count);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
