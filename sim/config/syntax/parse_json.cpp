#include <algorithm>
#include <nlohmann/json.hpp>

#include "config/syntax/parse.h"
#include "config/syntax/tree_builder.h"
#include "core/text.h"

namespace streamsim {
namespace {

// nlohmann's events carry no positions, but they come one for each token, so a second reader can keep step.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : text_(text) {}

  std::size_t start() const { return start_; }
  std::size_t end() const { return end_; }

  std::string_view next() {
    start_ = std::min(text_.find_first_not_of(" \t\n,:", end_), text_.size());
    if (start_ == text_.size()) return {};
    if (text_[start_] == '"') {
      for (end_ = start_ + 1; end_ < text_.size() && text_[end_] != '"';) end_ += text_[end_] == '\\' ? 2 : 1;
      ++end_;
    } else {
      end_ = std::max(start_ + 1, text_.find_first_of(" \t\n,:[]{}", start_));
    }
    return text_.substr(start_, end_ - start_);
  }

 private:
  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

// Python writes these words, which JSON lacks. The parser sees a number of the same length, and the tree the word.
std::string without_python_words(std::string_view text) {
  std::string strict(text);
  Tokens tokens(text);
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next())
    if (token == "Infinity" || token == "-Infinity" || token == "NaN")
      strict.replace(tokens.start(), token.size(), token.size(), '1');
  return strict;
}

class JsonEvents : public nlohmann::json::json_sax_t {
 public:
  explicit JsonEvents(const std::shared_ptr<const Source>& source)
      : source_(source), tokens_(source->text), tree_(source), must_be_json_(source->name.ends_with(".json")) {}

  Node finish() { return tree_.finish(); }

  // Parses one object after another, as the items of a list.
  Node read_objects() {
    const std::string text = without_python_words(source_->text);
    must_be_json_ = true;
    tree_.open(Node::Kind::list, 0);
    while ((base_ = text.find_first_not_of(" \t\n", tokens_.end())) != std::string::npos) {
      if (text[base_] != '{')
        throw InputError({source_, base_}, "each line must be one JSON object, with no comment or comma between them");
      nlohmann::json::sax_parse(std::string_view(text).substr(base_), this, nlohmann::json::input_format_t::json,
                                /*strict=*/false);
    }
    return tree_.close();
  }

  bool null() override { return add(Node::Kind::null, ""); }
  bool string(string_t& value) override { return add(Node::Kind::scalar, value); }
  bool key(string_t& value) override { return add(Node::Kind::scalar, value); }
  bool boolean(bool /*value*/) override { return add_as_written(); }
  bool number_integer(number_integer_t /*value*/) override { return add_as_written(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return add_as_written(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return add_as_written(); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return open(Node::Kind::map); }
  bool start_array(std::size_t /*size*/) override { return open(Node::Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    if (!must_be_json_) return false;
    bytes_read += base_;
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    if (const std::size_t dash = cause.find(" - "); dash != std::string_view::npos) cause.remove_prefix(dash + 3);
    const std::string_view read = std::string_view(source_->text).substr(0, bytes_read);
    if (read.ends_with('/') || read.ends_with('#')) cause = "it has no comments; remove this one, or write YAML";
    if ((read.ends_with('}') || read.ends_with(']')) && trim(read.substr(0, read.size() - 1)).ends_with(','))
      cause = "remove the comma after the last item";
    throw InputError({source_, bytes_read - 1}, "this is not valid JSON: " + std::string(first_characters(cause, 200)));
  }

 private:
  bool add(Node::Kind kind, const std::string& text) {
    tokens_.next();
    tree_.add(tree_.make(kind, tokens_.start(), text));
    return true;
  }

  bool add_as_written() {
    const std::string_view token = tokens_.next();
    tree_.add(tree_.make(Node::Kind::scalar, tokens_.start(), std::string(token)));
    return true;
  }

  bool open(Node::Kind kind) {
    tokens_.next();
    tree_.open(kind, tokens_.start());
    return true;
  }

  bool close() {
    tokens_.next();
    tree_.add(tree_.close());
    return true;
  }

  std::shared_ptr<const Source> source_;
  Tokens tokens_;
  TreeBuilder tree_;
  bool must_be_json_;
  std::size_t base_ = 0;  // where in the source the parser started
};

}  // namespace

std::optional<Node> parse_json(const std::shared_ptr<const Source>& source) {
  JsonEvents events(source);
  if (!nlohmann::json::sax_parse(without_python_words(source->text), &events)) return std::nullopt;
  return events.finish();
}

Node parse_json_lines(const std::shared_ptr<const Source>& source) { return JsonEvents(source).read_objects(); }

}  // namespace streamsim
