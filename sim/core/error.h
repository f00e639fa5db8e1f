#pragma once

// The exceptions for bad input. Each carries a Diagnostic, so no caller needs to take what() apart.
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/diagnostic.h"

namespace streamsim {

class DiagnosticError : public std::runtime_error {
 public:
  const Diagnostic& diagnostic() const { return *diagnostic_; }

 protected:
  DiagnosticError(const Diagnostic& diagnostic, const std::string& text);

 private:
  std::shared_ptr<const Diagnostic> diagnostic_;  // copying an exception must not throw
};

// Bad input or usage. what() is the diagnostic's full text.
class InputError : public DiagnosticError {
 public:
  explicit InputError(const Diagnostic& diagnostic);
  explicit InputError(const std::string& cause);
  InputError(const Location& where, const std::string& cause);
};

// Bad input found below the loader, where files are unknown. Document::blame finds the line from the dotted key.
// what() is the cause alone.
class ScenarioError : public DiagnosticError {
 public:
  ScenarioError(std::string key, const std::string& cause);
  const std::string& key() const { return diagnostic().key; }
};

}  // namespace streamsim
