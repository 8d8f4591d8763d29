// Explains why a text is not the kind of message that it was expected to be.
#pragma once

#include <optional>
#include <string>

#include "core/document/document.h"
#include "core/rules/finding.h"
#include "core/rules/options.h"

namespace graphdef {

// Returns a finding that says what the text is, if the `kind` setting or a `# proto-message:`
// header made it parse as another message.
std::optional<Finding> FindWrongKind(const Document& document, const Options& options);

// Returns a sentence such as "it is not a TensorFlow graph, but a label map" for a foreign
// document.
std::string WhyForeign(const Document& document, const Options& options);

}  // namespace graphdef
