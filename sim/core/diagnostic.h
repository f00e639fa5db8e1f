#pragma once

// What one layer tells another about the user's input. A Diagnostic travels as data, inside errors and results, and
// becomes text only where it is printed or written to a report.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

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

// A Location as the user knows it. It needs no Source, so it can pass between processes.
struct FileLocation {
  std::string file;  // empty where the input has no place to point at
  int line = 0;      // from 1, as is the column; 0 where unknown
  int column = 0;
  std::string excerpt;  // the part of the line around the column
  int caret = 0;        // characters of the excerpt before the column
};

enum class Severity : std::uint8_t { note, warning, error, internal_error };

struct Diagnostic {
  Severity severity = Severity::error;
  FileLocation location;
  std::string key;  // the dotted key of the scenario, where it is known
  std::string cause;
};

// The cause gains a hint where the line has a character that only looks like the one that was meant.
Diagnostic error_at(const Location& where, std::string cause, std::string key = "");

// None of these has a control character, but for the line ends of the last.
std::string labelled_cause(const Diagnostic& diagnostic);  // "error: CAUSE"; a note has no label
std::string first_line(const Diagnostic& diagnostic);      // "FILE:LINE:COLUMN: error: CAUSE"
std::string full_text(const Diagnostic& diagnostic);       // that, the source line and a caret

}  // namespace streamsim
