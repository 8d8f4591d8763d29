// Second opinions, for tests whose inputs are random and so have no expected text.
#pragma once

#include <memory>
#include <string>

#include "core/analysis/analysis.h"

namespace google::protobuf {
class Message;
}

namespace graphdef::testing {

// Null if protobuf's own parser refuses the text, in which case it says why on stderr.
std::unique_ptr<google::protobuf::Message> ParseWithProtobuf(const std::string& text,
                                                             const std::string& type);

// Whether we hold that protobuf refuses the text.
bool HasFormatError(Analysis& analysis);

// All that a client can see, and how the text is cut into blocks. An edited document must have
// the snapshot of a freshly opened one.
std::string Snapshot(Analysis& analysis);

}  // namespace graphdef::testing
