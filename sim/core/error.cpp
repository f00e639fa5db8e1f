#include "core/error.h"

namespace streamsim {

DiagnosticError::DiagnosticError(const Diagnostic& diagnostic, const std::string& text)
    : std::runtime_error(text), diagnostic_(std::make_shared<const Diagnostic>(diagnostic)) {}

InputError::InputError(const Diagnostic& diagnostic) : DiagnosticError(diagnostic, full_text(diagnostic)) {}
InputError::InputError(const std::string& cause) : InputError(error_at({}, cause)) {}
InputError::InputError(const Location& where, const std::string& cause) : InputError(error_at(where, cause)) {}

ScenarioError::ScenarioError(std::string key, const std::string& cause)
    : DiagnosticError(error_at({}, cause, std::move(key)), cause) {}

}  // namespace streamsim
