// The tree is built from yaml-cpp's parser events. Its own tree hides duplicate keys and allows cycles.
#include "compiler/parse/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "compiler/limits.h"
#include "compiler/parse/yaml_traps.h"

namespace mrfc {
namespace {

constexpr std::string_view blanks = " \t\r\n";

/// Where a scalar's text starts: yaml-cpp's mark is at its anchor, tag, quote or block header.
std::size_t skip_to_text(std::string_view source, std::size_t at) {
  while (at < source.size() && (source[at] == '&' || source[at] == '!')) {
    at = source.find_first_not_of(blanks, source.find_first_of(blanks, at));
  }
  if (at >= source.size()) return source.size();
  if (source[at] == '>' || source[at] == '|') return std::min(source.find('\n', at), source.size());
  return source[at] == '"' || source[at] == '\'' ? at + 1 : at;
}

/// Folding and quoting change only blanks and escapes, so the other bytes are found in order.
std::vector<int> find_offsets(std::string_view source, std::size_t at, std::string_view text) {
  std::vector<int> offsets;
  for (const char byte : text) {
    const bool is_blank = blanks.find(byte) != std::string_view::npos;
    constexpr std::size_t widest_gap = 4096;
    const std::size_t skipped = is_blank ? std::string_view::npos : source.substr(at, widest_gap).find(byte);
    if (skipped != std::string_view::npos) at += skipped;
    offsets.push_back(static_cast<int>(at));
    if (skipped != std::string_view::npos) ++at;
  }
  return offsets;
}

/// Puts the entries of the mappings under the key `<<` in its place. A key of one's own wins, and then the earliest.
std::vector<Yaml::Entry> merged(const std::vector<Yaml::Entry>& entries) {
  std::set<std::string_view> taken;
  for (const Yaml::Entry& entry : entries) taken.insert(entry.key->text);
  std::vector<Yaml::Entry> all;
  for (const auto& [key, value] : entries) {
    if (key->text != "<<") {
      all.push_back({key, value});
      continue;
    }
    for (const Yaml::Pointer& base : value->kind == Yaml::Kind::sequence ? value->items : std::vector{value}) {
      if (base->kind != Yaml::Kind::mapping)
        throw SpecError{key->span, "'<<' merges a mapping, or a list of them", "write '<<: *anchor'"};
      std::ranges::copy_if(base->entries, std::back_inserter(all),
                           [&](const Yaml::Entry& entry) { return !taken.contains(entry.key->text); });
      for (const Yaml::Entry& entry : base->entries) taken.insert(entry.key->text);
    }
  }
  return all;
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view source) : source_(source) {}

  Yaml::Pointer root() const { return root_ ? root_ : std::make_shared<Yaml>(); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // NULL is a name in the spec language. The mark of a missing value is at the next token, which may be a key.
    const std::string_view rest = source_.substr(std::min<std::size_t>(std::max(mark.pos, 0), source_.size()));
    const std::string word(rest.substr(0, rest.find_first_of(" \t\r\n,]}")));
    if (word == "NULL" || word == "null" || word == "Null") return OnScalar(mark, "?", anchor, word);
    const bool follows_key = !open_.empty() && open_.back().key;
    add({.span = follows_key ? open_.back().key->span : at(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) throw SpecError{at(mark), "this alias refers to a value that contains it"};
    attach(anchors_[anchor]);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    refuse_tag(mark, tag);
    const std::size_t start = skip_to_text(source_, mark.pos);
    if (tag == "!" && start > 0) refuse_unclosed_quote(source_, start - 1);
    Yaml node{
        .kind = Yaml::Kind::scalar, .span = at(mark), .text = text, .offsets = find_offsets(source_, start, text)};
    node.span = node.span_of(0, text.find_last_not_of(blanks) + 1);
    // A terminal would obey one in a name or a description.
    const auto is_control_code = [](unsigned char byte) { return byte < ' ' && blanks.find(byte) == blanks.npos; };
    if (std::ranges::any_of(text, is_control_code)) throw SpecError{node.span, "this text holds a control code"};
    if (tag == "?" && !open_.empty() && open_.back().is_flow) {
      refuse_split_at_comma(text, node.span, open_.back().node.kind == Yaml::Kind::mapping && !open_.back().key);
    }
    add(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Yaml::Kind::sequence, mark, tag, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Yaml::Kind::mapping, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    Yaml node;
    YAML::anchor_t anchor;
    bool is_flow;
    Yaml::Pointer key;  ///< awaiting its value
  };

  static Span at(const YAML::Mark& mark) { return {std::max(mark.pos, 0), std::max(mark.pos, 0) + 1}; }

  void refuse_tag(const YAML::Mark& mark, const std::string& tag) const {
    const bool is_written = std::cmp_less(mark.pos, source_.size()) && source_[mark.pos] == '!';
    if (is_written && !tag.starts_with("tag:yaml.org")) throw leading_bang(at(mark));
  }

  void open(Yaml::Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    refuse_tag(mark, tag);
    if (open_.size() >= limits::yaml_depth) {
      throw SpecError{at(mark), fmt::format("the YAML is nested more than {} deep", limits::yaml_depth)};
    }
    open_.push_back({{.kind = kind, .span = at(mark)}, anchor, style == YAML::EmitterStyle::Flow, nullptr});
  }

  void close() {
    Collection collection = std::move(open_.back());
    open_.pop_back();
    if (collection.is_flow && !collection.node.items.empty()) {
      const std::size_t bracket = source_.find(']', collection.node.items.back()->span.end);
      if (bracket != std::string_view::npos) collection.node.span.end = static_cast<int>(bracket) + 1;
    }
    collection.node.entries = merged(collection.node.entries);
    add(std::move(collection.node), collection.anchor);
  }

  void add(Yaml node, YAML::anchor_t anchor) {
    const auto pointer = std::make_shared<const Yaml>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = pointer;
    attach(pointer);
  }

  void attach(const Yaml::Pointer& node) {
    if (open_.empty()) {
      root_ = node;
      return;
    }
    Collection& parent = open_.back();
    parent.node.node_count += node->node_count;
    parent.node.depth = std::max(parent.node.depth, node->depth + 1);
    if (parent.node.node_count > limits::yaml_nodes || parent.node.depth > limits::yaml_depth) {
      throw SpecError{parent.node.span,
                      fmt::format("with its aliases expanded, this has more than {} values or {} levels",
                                  limits::yaml_nodes, limits::yaml_depth)};
    }
    if (parent.node.kind == Yaml::Kind::sequence) {
      parent.node.items.push_back(node);
    } else if (parent.key) {
      parent.node.entries.push_back({std::exchange(parent.key, nullptr), node});
    } else if (node->kind == Yaml::Kind::scalar) {
      parent.key = node;
    } else {
      throw explain_syntax_error(source_, node->span.begin, "a key must be a name");
    }
  }

  std::string_view source_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Yaml::Pointer> anchors_;
  Yaml::Pointer root_;
};

}  // namespace

Span Yaml::span_of(std::size_t begin, std::size_t end) const {
  if (offsets.empty()) return span;
  if (begin >= offsets.size()) return {span.end, span.end + 1};
  return {offsets[begin], offsets[std::clamp(end, begin + 1, offsets.size()) - 1] + 1};
}

Yaml::Pointer parse_yaml(const Source& source) {
  const std::string& text = source.text();
  std::istringstream stream(text);
  TreeBuilder first(text);
  TreeBuilder second(text);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(first);
    parser.HandleNextDocument(second);
  } catch (const YAML::Exception& error) {
    throw explain_syntax_error(text, std::max(error.mark.pos, 0), error.msg);
  }
  if (second.root()->kind != Yaml::Kind::empty) {
    throw SpecError{second.root()->span, "a second YAML document starts here",
                    "a spec is one document: remove the '---'"};
  }
  return first.root();
}

}  // namespace mrfc
