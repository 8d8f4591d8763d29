// Reads and rewrites the node names in the serialized messages of a meta graph's collections.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

// Says which fields of a message type hold node names. The schema lacks most of these types.
struct SerializedLayout;

// Whether the collection with this key holds serialized VariableDefs.
bool IsVariableCollection(std::string_view key);

// These two return null for a collection or a type that TensorFlow itself does not decode.
const SerializedLayout* LayoutOfCollection(std::string_view key);
const SerializedLayout* LayoutOfAny(std::string_view type_url);

struct SerializedEndpoint {
  int field_number = 0;  // in the innermost message that contains the endpoint
  std::string text;      // `node` or `node:index`
  // A context lists the `values` that it knows. Those from outside it are also the keys of its
  // `external_values`, and TensorFlow does not look them up.
  bool is_context_value = false;
  bool is_external_key = false;
};

// Returns the name of the message type, such as "VariableDef".
std::string_view MessageName(const SerializedLayout& layout);

// Returns the name of the first field that TensorFlow needs and `bytes` lacks, or "".
std::string_view MissingField(const SerializedLayout& layout, std::string_view bytes);

// Returns the non-empty endpoints in `bytes`, or nullopt if `bytes` is not a protobuf message.
std::optional<std::vector<SerializedEndpoint>> ReadEndpoints(const SerializedLayout& layout,
                                                             std::string_view bytes);

// Calls `rewrite` on each `node` or `node:index` in `bytes`, and returns the message with the
// changed names. Returns nullopt if `bytes` is not a protobuf message.
std::optional<std::string> RewriteEndpoints(const SerializedLayout& layout, std::string_view bytes,
                                            const std::function<void(std::string&)>& rewrite);

// Searches bytes of unknown layout for a name that starts with `prefix` and satisfies `is_name`.
// The name must be a whole word or a length-prefixed string. Returns the first match, or "".
std::string_view FindHeldName(std::string_view bytes, std::string_view prefix,
                              const std::function<bool(std::string_view)>& is_name);

}  // namespace graphdef
