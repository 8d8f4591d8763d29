// Test oracles for randomised tests, which have no fixed expected output.
#pragma once

#include <memory>
#include <string>

#include "core/analysis/analysis.h"

namespace google::protobuf {
class Message;
}

namespace graphdef::testing {

// Returns null if protobuf's own parser rejects the text. The parser then logs the reason to
// stderr.
std::unique_ptr<google::protobuf::Message> ParseWithProtobuf(const std::string& text,
                                                             const std::string& type);

// Whether the analysis reports an error that means that protobuf would reject the text.
bool HasFormatError(Analysis& analysis);

// Returns the document's findings and block boundaries as text. An edited document must have the
// same snapshot as one that is freshly opened with the same text.
std::string Snapshot(Analysis& analysis);

}  // namespace graphdef::testing
