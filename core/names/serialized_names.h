// The node names inside the serialized messages that a meta graph's collections hold.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// Which fields of a message hold names. Most of these messages are not in the schema.
struct SerializedLayout;

// Both are null for what TensorFlow itself does not decode.
const SerializedLayout* LayoutOfCollection(std::string_view key);
const SerializedLayout* LayoutOfAny(std::string_view type_url);

// Lets `rewrite` change each `node` or `node:index` in `bytes`, and returns the new bytes. Absent
// if they are no protobuf message.
std::optional<std::string> RewriteEndpoints(const SerializedLayout& layout, std::string_view bytes,
                                            const std::function<void(std::string&)>& rewrite);

// The first name that bytes of unknown layout hold as a word or as a length-prefixed string; empty
// if there is none. A name starts with `prefix` and passes `is_name`.
std::string_view FindHeldName(std::string_view bytes, std::string_view prefix,
                              const std::function<bool(std::string_view)>& is_name);

}  // namespace graphdef
