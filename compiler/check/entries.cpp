#include "compiler/check/entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compiler/check/value.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

std::string canonical(const std::string& key) { return key == "neighbourhoods" ? "neighborhoods" : key; }

std::vector<std::string> quoted(std::vector<std::string> words) {
  for (std::string& word : words) word = fmt::format("'{}'", word);
  return words;
}

}  // namespace

std::vector<Yaml::Entry> named_entries(Reporter& reporter, const Yaml* node, std::string_view what) {
  if (!node || node->kind == Yaml::Kind::empty) return {};
  if (node->kind != Yaml::Kind::mapping) {
    throw SpecError{
        node->span, fmt::format("expected 'key: value' lines for {}", what),
        node->kind == Yaml::Kind::sequence ? "remove the '-' or the brackets" : "a key is followed by ':' and a space"};
  }
  std::vector<Yaml::Entry> entries;
  std::map<std::string, Span> seen;
  for (const Yaml::Entry& entry : node->entries) {
    const auto [first, is_new] = seen.try_emplace(canonical(entry.key->text), entry.key->span);
    if (is_new) {
      entries.push_back(entry);
    } else {
      reporter.error(entry.key->span, fmt::format("duplicate key '{}' in {}", entry.key->text, what),
                     fmt::format("it first stands on line {}", reporter.source().locate(first->second).line));
    }
  }
  return entries;
}

Entries::Entries(Reporter& reporter, const Yaml& node, std::string owner, Span span,
                 const std::vector<std::string>& keys)
    : reporter_(&reporter), owner_(std::move(owner)), span_(span), entries_(named_entries(reporter, &node, owner_)) {
  for (Yaml::Entry& entry : entries_) {
    const std::string& key = entry.key->text;
    if (std::ranges::count(keys, canonical(key)) > 0) continue;
    reporter.error(
        entry.key->span, fmt::format("unknown key '{}' in {}", key, owner_),
        key.find(':') == std::string::npos ? suggest_or_list(key, keys, "keys") : "put a space after the ':'");
    has_unknown_key_ = true;
    // Read as the key that it misspells, its value is still checked and its names are still declared.
    if (const auto meant = nearest_name(key, keys); meant && !find(*meant)) {
      entry.key = std::make_shared<Yaml>(Yaml{.kind = Yaml::Kind::scalar, .span = entry.key->span, .text = *meant});
    }
  }
}

const Yaml* Entries::find(std::string_view key) const {
  const auto found =
      std::ranges::find(entries_, key, [](const Yaml::Entry& entry) { return canonical(entry.key->text); });
  return found == entries_.end() ? nullptr : found->value.get();
}

Span Entries::key_span(std::string_view key) const {
  const auto found =
      std::ranges::find(entries_, key, [](const Yaml::Entry& entry) { return canonical(entry.key->text); });
  return found == entries_.end() ? span_ : found->key->span;
}

void Entries::require_any(const std::vector<std::string>& keys) const {
  if (std::ranges::any_of(keys, [&](const std::string& key) { return find(key) != nullptr; })) return;
  if (has_unknown_key_) throw AlreadyReported();
  throw SpecError{span_, fmt::format("{} needs {}", owner_, listed(quoted(keys)))};
}

const Yaml& Entries::require(std::string_view key) const {
  require_any({std::string(key)});
  return *find(key);
}

std::string Entries::one_of(const std::vector<std::string>& keys) const {
  require_any(keys);
  std::vector<std::string> present = keys;
  std::erase_if(present, [&](const std::string& key) { return !find(key); });
  if (present.size() > 1) {
    throw SpecError{key_span(present.back()),
                    fmt::format("{} has {}, but takes only one of them", owner_, listed(quoted(present), "and"))};
  }
  return present[0];
}

void Entries::forbid(std::string_view key, std::string_view condition) const {
  if (find(key)) reporter_->error(key_span(key), fmt::format("'{}' applies only {}", key, condition));
}

const std::string& text_of(const Yaml& node, std::string_view what) {
  if (node.kind != Yaml::Kind::scalar) throw SpecError{node.span, fmt::format("expected {}", what)};
  return node.text;
}

int choice_of(const Yaml& node, const std::vector<std::string>& words, std::string_view what) {
  const std::string& word = text_of(node, listed(words));
  if (const auto found = std::ranges::find(words, word); found != words.end())
    return static_cast<int>(found - words.begin());
  throw SpecError{node.span, fmt::format("unknown {} '{}'", what, word), suggest_or_list(word, words, "choices")};
}

bool flag_of(const Yaml* node) {
  if (!node) return false;
  const std::string word = lower_case(text_of(*node, "true or false"));
  if (word != "true" && word != "false")
    throw SpecError{node->span, fmt::format("expected true or false, not '{}'", node->text)};
  return word == "true";
}

}  // namespace mrfc
