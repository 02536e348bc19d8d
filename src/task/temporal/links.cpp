#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <string>
#include <unordered_set>

#include "core/text.hpp"
#include "corpus/timeml.hpp"
#include "corpus/token_field.hpp"
#include "corpus/xml.hpp"
#include "task/kinds.hpp"
#include "task/mark_alignment.hpp"
#include "task/temporal/endings.hpp"
#include "task/temporal/link_rules.hpp"
#include "task/temporal/paths.hpp"
#include "task/temporal/time_value.hpp"

// An instance is a link with the paper's table 3 as fields: those of the two ends (`t.` and `e.`,
// or `e1.` and `e2.`) and of the path between them (`dep.`).
namespace foldgrid {
namespace {

constexpr auto kAnalysedFields =
    std::to_array<std::string_view>({"form_pos", "lemma", "pos", "xpos", "reading",
                                     "inflection_type", "inflection_form", "deprel"});

constexpr auto kEventFlagFields = std::to_array<std::pair<std::string_view, bool EventFlags::*>>(
    {{"teiru", &EventFlags::has_teiru},
     {"teita", &EventFlags::has_teita},
     {"ru", &EventFlags::has_ru},
     {"ta", &EventFlags::has_ta},
     {"sentence_start", &EventFlags::is_sentence_start},
     {"sentence_end", &EventFlags::is_sentence_end}});

/// Adds the fields of one link end to the last instance.
class LinkEndWriter {
 public:
  LinkEndWriter(const AlignedDocument& document, std::string_view prefix, Fields& fields)
      : document_(&document), prefix_(prefix), fields_(&fields), corpus_(&fields.corpus) {}

  void add_fields(const LinkEnd& end) {
    const Mention& mention = document_->get_mention(end.mention);
    add_attributes(mention.attributes);
    add_attributes(end.attributes);
    add_words(end.mention);
    if (mention.is_time) {
      // NONE is TimeML's default, so files omit it.
      if (mention.get_attribute("functionInDocument").empty()) add_field("function", "NONE");
      add_field("dct_order", document_->get_dct_order(end.mention));
    } else {
      add_flags(document_->get_tokens(end.mention));
      add_nearest_time(end.mention);
    }
  }

 private:
  const std::string& make_field_name(std::string_view infix, std::string_view name) {
    return name_.assign(prefix_).append(infix).append(name);
  }

  void add_field(std::string_view name, std::string_view value) {
    fields_->add_value(make_field_name("", name), value);
  }

  /// Prefixes an attribute that would collide with a token field, such as MAKEINSTANCE's `pos`.
  void add_attributes(const std::vector<TimemlAttribute>& attributes) {
    for (const auto& [name, value] : attributes) {
      if (name == "valueFromSurface") {
        add_field("value_from_surface", value);
      } else if (name == "functionInDocument") {
        add_field("function", value);
      } else if (name == "form" || std::ranges::contains(kAnalysedFields, name)) {
        fields_->add_value(make_field_name("attribute.", name), value);
      } else {
        add_field(name, value);
      }
    }
  }

  void add_columns(std::string_view infix, std::uint32_t token) {
    for (const auto& [name, values] : corpus_->columns) {
      if (token < values.size() && values[token] != kEmpty) {
        fields_->add_value(make_field_name(infix, name), values[token]);
      }
    }
  }

  void add_words(std::uint32_t mention) {
    const Range tokens = document_->get_tokens(mention);
    if (tokens.size() == 0) {
      for (const std::string_view word : split_on_whitespace(document_->get_text(mention)))
        add_field("form", word);
    }
    for (std::uint32_t token = tokens.begin; token < tokens.end; ++token) {
      add_columns("", token);
      const std::string_view xpos = corpus_->get_text("xpos", token);
      if (!xpos.empty())
        add_field("form_pos", std::format("{}/{}", corpus_->get_text("form", token), xpos));
    }
    const std::uint32_t governor = find_governor(*corpus_, tokens);
    if (governor != kNoIndex) add_columns("head.", governor);
  }

  void add_flags(Range tokens) {
    if (tokens.size() == 0) return;
    const EventFlags flags = compute_event_flags(*corpus_, tokens);
    for (const auto& [name, flag] : kEventFlagFields) add_field(name, flags.*flag ? "yes" : "no");
  }

  void add_nearest_time(std::uint32_t event) {
    const std::uint32_t time = document_->find_nearest_time(event);
    if (time == kNoIndex) return;
    const Mention& mention = document_->get_mention(time);
    add_field("nearest_time", mention.get_attribute("type"));
    add_field("nearest_time", mention.get_attribute("value"));
    add_field("nearest_time", document_->get_dct_order(time));
  }

  const AlignedDocument* document_;
  std::string_view prefix_;
  Fields* fields_;
  const Corpus* corpus_;
  std::string name_;
};

void add_path_fields(const AlignedDocument& document, const OrientedLink& link, Fields& fields) {
  const std::uint32_t first_mention = link.first->mention;
  const std::uint32_t second_mention = link.second->mention;
  if (document.get_sentence(first_mention) != document.get_sentence(second_mention)) return;
  const auto path = find_shortest_path(fields.corpus, document.get_tokens(first_mention),
                                       document.get_tokens(second_mention));
  if (!path) return;
  // Ends in the same token have a path even without a parse; do not create `dep.` fields for it.
  if (path->length == 0 && fields.corpus.bunsetsu.empty() &&
      !fields.corpus.columns.contains("deprel")) {
    return;
  }
  fields.add_value("dep.path", path->labels);
  fields.add_value("dep.pos_path", path->pos);
  fields.add_value("dep.shape", path->shape);
  if (path->length == 1) fields.add_value("dep.relation", path->labels);
}

void declare_fields(std::string_view prefix, std::initializer_list<std::string_view> names,
                    Fields& fields) {
  for (const auto name : names) fields.columns.try_emplace(std::format("{}{}", prefix, name));
}

void declare_end_fields(std::string_view prefix, bool has_trees, Fields& fields) {
  for (const auto& [name, values] : fields.corpus.columns) {
    if (std::ranges::all_of(values, [](Symbol value) { return value == kEmpty; })) continue;
    declare_fields(prefix, {name}, fields);
    if (name == "xpos") declare_fields(prefix, {"form_pos"}, fields);
    if (has_trees) declare_fields(prefix, {"head." + name}, fields);
  }
  if (prefix == "t.") {
    declare_fields(prefix, {"type", "value", "function", "dct_order"}, fields);
    return;
  }
  declare_fields(prefix, {"nearest_time"}, fields);
  for (const auto& [name, flag] : kEventFlagFields) declare_fields(prefix, {name}, fields);
}

void add_end_field_hints(const std::string& prefix, bool has_parses, Fields& fields) {
  for (const std::string_view name : kAnalysedFields) {
    std::string hint = has_parses ? "the task's `parses` have no such field"
                       : name == "deprel"
                           ? "it needs `parses`"
                           : "it needs `parses` or, for Japanese, `tokenizer = \"mecab\"`";
    const std::string attribute = std::format("{}attribute.{}", prefix, name);
    if (fields.columns.contains(attribute)) hint += "; TimeML's own attribute is " + attribute;
    fields.hints[std::format("{}{}", prefix, name)] = hint;
  }
  for (const std::string_view name : {"class", "tense", "aspect", "value_from_surface"}) {
    fields.hints[std::format("{}{}", prefix, name)] = "the files do not give this attribute";
  }
}

/// Adds the fields to the last instance. Does not read the TLINK's attributes.
void add_link_fields(const AlignedDocument& document, const OrientedLink& link, Fields& fields) {
  const bool has_time = document.get_mention(link.first->mention).is_time;
  LinkEndWriter(document, has_time ? "t." : "e1.", fields).add_fields(*link.first);
  LinkEndWriter(document, has_time ? "e." : "e2.", fields).add_fields(*link.second);
  add_path_fields(document, link, fields);
}

/// Declares the fields that the analysis supports, even if no link has a value for them, and adds
/// hints for the others.
void declare_link_fields(Subtask subtask, bool has_parses, Fields& fields) {
  const bool has_trees = has_dependencies(fields.corpus);
  const std::string trees_hint =
      has_parses ? "the task's `parses` give no dependencies for these documents"
                 : "dependency fields need `parses`: a CoNLL-U, CaboCha or KNP analysis of the "
                   "text that `foldgrid sentences` prints";

  std::array<std::string, 2> prefixes{"t.", "e."};
  std::array<std::string, 2> other_prefixes{"e1.", "e2."};
  if (is_event_to_event(subtask)) std::swap(prefixes, other_prefixes);
  for (const std::string& prefix : prefixes) {
    declare_end_fields(prefix, has_trees, fields);
    add_end_field_hints(prefix, has_parses, fields);
    if (!has_trees) fields.hints[prefix + "head."] = trees_hint;
  }
  for (const std::string& prefix : other_prefixes) {
    fields.hints[prefix] =
        std::format("this subtask's ends are {}* and {}*", prefixes[0], prefixes[1]);
  }

  if (has_trees) {
    declare_fields("dep.", {"relation", "path", "pos_path", "shape"}, fields);
  } else {
    fields.hints["dep."] = trees_hint;
  }
}

std::vector<TimemlDocument> read_timeml_documents(Source& source,
                                                  const std::filesystem::path& file) {
  return read_timeml(decode_xml(file.string(), source.load_bytes(file), source.get_spec().encoding),
                     source.get_notices());
}

void check_creation_time(const TimemlDocument& document, Notices& notices) {
  if (document.creation_time == kNoIndex) {
    notices.count("documents without a creation time", document.raw.file);
    return;
  }
  const std::string_view value = document.mentions[document.creation_time].get_attribute("value");
  if (!parse_time_interval(value)) {
    notices.count("documents whose creation time is not a date, so their times have no DCT order",
                  std::format("{} \"{}\"", document.raw.file, value));
  }
}

}  // namespace

void add_temporal_links(Source& source, Files files, Role role, Fields& fields) {
  LinkRules rules = make_link_rules(source.get_spec());
  rules.accepts_unlabelled = role == Role::kNew;
  Notices& notices = source.get_notices();
  std::unordered_set<std::string> document_ids;
  MarkAligner aligner(source);

  for (const std::filesystem::path& file : files) {
    for (const TimemlDocument& document : read_timeml_documents(source, file)) {
      const RawDocument& raw_document = document.raw;
      check_creation_time(document, notices);
      if (!document_ids.insert(raw_document.id).second) {
        notices.count("documents with a duplicate id, which form one group",
                      std::format("{} {}", raw_document.file, raw_document.id));
      }
      if (role == Role::kTrain)
        fields.documents.push_back(fields.corpus.strings.intern(raw_document.id));

      const AlignedDocument aligned_document(document,
                                             aligner.analyse_document(raw_document, fields.corpus));
      for (const OrientedLink& link : select_links(aligned_document, rules, notices)) {
        fields.add_instance(raw_document.file, link.source->line);
        fields.add_value("id", std::format("{}:{}", raw_document.id, link.source->id));
        fields.add_value("document", raw_document.id);
        fields.add_value("label", link.label);
        add_link_fields(aligned_document, link, fields);
      }
    }
  }
  aligner.check_mark_coverage();
  declare_link_fields(rules.subtask, !source.get_spec().parses.empty(), fields);
}

std::vector<RawDocument> read_temporal_link_texts(Source& source,
                                                  const std::filesystem::path& file) {
  return read_timeml_documents(source, file) | std::views::transform(&TimemlDocument::raw) |
         std::views::as_rvalue | std::ranges::to<std::vector>();
}

}  // namespace foldgrid
