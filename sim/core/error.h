#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace streamsim {

// Text that the user wrote: a file, a preset or a command-line argument.
struct Source {
  std::string name;
  std::string text;
  std::string folder;  // paths in the text are relative to this
};

struct Location {
  std::shared_ptr<const Source> source;
  std::size_t offset = 0;

  int line() const;
};

// Bad input or usage. what() is the whole report: FILE:LINE:COLUMN, the cause, the source line and a caret.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : InputError({}, cause) {}
  InputError(const Location& where, const std::string& cause);
};

// Bad input found below the loader, where files are unknown. The dotted key lets the caller find the line.
class ScenarioError : public std::runtime_error {
 public:
  ScenarioError(std::string key, const std::string& cause) : std::runtime_error(cause), key_(std::move(key)) {}
  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

}  // namespace streamsim
