// yaml-cpp's own nodes accept wrong input in silence and are large, so only its events are used.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>

#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/syntax/tree_builder.h"
#include "core/limits.h"
#include "core/text.h"

namespace streamsim {
namespace {

constexpr std::size_t none = std::string_view::npos;

// In values; a long text counts as several.
std::int64_t weight_of(const Node& node) {
  auto weight = static_cast<std::int64_t>(1 + (node.key.size() + node.text.size()) / sizeof(Node));
  for (const Node& child : node.children) weight += weight_of(child);
  return weight;
}

class YamlEvents : public YAML::EventHandler {
 public:
  YamlEvents(const std::shared_ptr<const Source>& source, std::size_t start)
      : source_(source), start_(start), latest_(start), tree_(source) {}

  Node finish() { return tree_.finish(); }
  std::size_t latest() const { return latest_; }
  std::size_t offset_of(const YAML::Mark& mark) const {
    return std::min(start_ + std::max(mark.pos, 0), source_->text.size());
  }

  // yaml-cpp starts a second document with whatever the first leaves unread.
  void OnDocumentStart(const YAML::Mark& mark) override {
    const std::string_view rest = std::string_view(source_->text).substr(offset_of(mark));
    if (++documents_ == 1 || rest.empty() || rest.starts_with("...")) return;
    fail(mark, rest.starts_with("---")
                   ? "a second document starts here; a file holds only one"
                   : "this is outside the document; is the first line indented, or a character stray?");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ == 1) add(tree_.make(Node::Kind::null, offset_of(mark)), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    check(mark, tag);
    if (!is_utf8(value)) fail(mark, "an escape here is not supported; write the character itself");
    add(tree_.make(Node::Kind::scalar, offset_of(mark), value), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) fail(mark, "this alias is inside the value that it names");
    Node copy = counted_copy(found->second, offset_of(mark));
    copy.offset = copy.key_offset = offset_of(mark);
    tree_.add(std::move(copy));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  [[noreturn]] void fail(const YAML::Mark& mark, const std::string& cause) const {
    throw InputError({source_, offset_of(mark)}, cause);
  }

  void check(const YAML::Mark& mark, const std::string& tag) {
    latest_ = offset_of(mark);
    if (documents_ > 1) fail(mark, "this is outside the document");
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:"))
      fail(mark, fmt::format("the tag {} is not supported", quote(tag)));
  }

  Node counted_copy(const Node& node, std::size_t offset) {
    copied_ += weight_of(node);
    if (copied_ > limits::aliased_values)
      throw InputError({source_, offset}, fmt::format("anchors and aliases pass the limit of {} values",
                                                      with_commas(limits::aliased_values)));
    return node;
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = counted_copy(node, node.offset);
    tree_.add(std::move(node));
  }

  void open(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    check(mark, tag);
    tree_.open(kind, offset_of(mark));
    open_anchors_.push_back(anchor);
  }

  void close() {
    add(tree_.close(), open_anchors_.back());
    open_anchors_.pop_back();
  }

  std::shared_ptr<const Source> source_;
  std::size_t start_;
  std::size_t latest_;
  TreeBuilder tree_;
  std::vector<YAML::anchor_t> open_anchors_;
  std::unordered_map<YAML::anchor_t, Node> anchored_;
  std::int64_t copied_ = 0;
  int documents_ = 0;
};

void refuse_tab_indents(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  for (std::size_t line = 0; line < text.size();) {
    const std::size_t content = text.find_first_not_of(" \t", line);
    if (content == none) return;
    const std::size_t tab = text.substr(line, content - line).find('\t');
    if (tab != none && text[content] != '\n' && text[content] != '#')
      throw InputError({source, line + tab}, "this line is indented with a tab; YAML takes only spaces");
    line = std::min(text.find('\n', content), text.size()) + 1;
  }
}

// The scanner queues all of a run of open brackets before the first event, where the nesting limit would stop it.
void refuse_bracket_flood(const std::shared_ptr<const Source>& source) {
  constexpr int most_open = 64 * limits::nesting;  // loose, as those in quotes and comments count too
  int open = 0;
  for (std::size_t at = 0; at < source->text.size(); ++at) {
    const char c = source->text[at];
    if (c == ']' || c == '}') open = std::max(0, open - 1);
    if ((c == '[' || c == '{') && ++open > most_open)
      throw InputError({source, at}, fmt::format("nesting passes the limit of {} levels", limits::nesting));
  }
}

// The first quote that has no partner on its line.
std::size_t lone_quote(std::string_view text, std::size_t from) {
  for (std::size_t at = text.find_first_of("\"'", from); at != none; at = text.find_first_of("\"'", at + 1)) {
    const std::size_t end = text.find_first_of(std::string{text[at], '\n'}, at + 1);
    if (end == none || text[end] == '\n') return at;
    at = end;
  }
  return from;
}

std::string explain(const std::string& message) {
  namespace said = YAML::ErrorMsg;
  if (message == said::END_OF_MAP_FLOW) return "expected ',' or '}' by here; is a brace left open?";
  if (message == said::END_OF_SEQ_FLOW) return "expected ',' or ']' by here; is a bracket left open?";
  if (message == said::END_OF_MAP || message == said::END_OF_SEQ)
    return "this does not continue the lines above; check its indentation and its quotes";
  if (message == said::MAP_VALUE)
    return "a ':' cannot be here; check the indentation and the line above, or put the text in quotes";
  return "this is not valid YAML: " + message;
}

}  // namespace

Node parse_yaml(const std::shared_ptr<const Source>& source, std::size_t start) {
  refuse_tab_indents(source);
  refuse_bracket_flood(source);
  // An open quote would swallow the end of the file in silence, but not an end-of-document mark.
  std::istringstream stream(source->text.substr(start) + "\n...\n");
  YamlEvents events(source, start);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR || error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      throw InputError({source, lone_quote(source->text, events.latest())}, "this quote is never closed");
    const std::size_t last = source->text.find_last_not_of(" \n") + 1;
    throw InputError({source, std::min(events.offset_of(error.mark), last)}, explain(error.msg));
  }
  return events.finish();
}

}  // namespace streamsim
