#include "core/graph/serialized_names.h"

#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/graph/name_syntax.h"

namespace graphdef {

// Lists the numbers of the fields that hold an endpoint or a nested message. Unused slots are 0.
struct SerializedLayout {
  std::array<int, 6> endpoints{};
  std::array<std::pair<int, const SerializedLayout*>, 2> messages{};
  // These are set for the messages that a collection holds directly.
  std::string_view name{};
  std::array<std::pair<int, std::string_view>, 3> required{};
};

namespace {

using google::protobuf::UnknownField;
using google::protobuf::UnknownFieldSet;

constexpr int kMaxDepth = 100;

// This omits `save_slice_info_def`, because the name in that field is a checkpoint key, not a node.
const SerializedLayout kVariable{
    {1, 2, 3, 6}, {}, "VariableDef", {{{1, "variable_name"}, {2, "initializer_name"}}}};
const SerializedLayout kQueueRunner{
    {1, 2, 3, 4},
    {},
    "QueueRunnerDef",
    {{{1, "queue_name"}, {3, "close_op_name"}, {4, "cancel_op_name"}}}};
const SerializedLayout kSaver{
    {1, 2, 3}, {}, "SaverDef", {{{2, "save_tensor_name"}, {3, "restore_op_name"}}}};
const SerializedLayout kTensorInfo{{1}, {}};
const SerializedLayout kAssetFile{{}, {{{1, &kTensorInfo}}}};
const SerializedLayout kExternalValue{{1, 2}, {}};
const SerializedLayout kValues{{1}, {{{2, &kExternalValue}}}};
extern const SerializedLayout kNestedContext;
const SerializedLayout kCondContext{{2, 3},
                                    {{{5, &kValues}, {6, &kNestedContext}}},
                                    "CondContextDef",
                                    {{{2, "pred_name"}, {3, "pivot_name"}}}};
const SerializedLayout kWhileContext{
    {5, 6, 7, 8, 10, 11},
    {{{9, &kValues}, {12, &kNestedContext}}},
    "WhileContextDef",
    {{{5, "pivot_name"}, {6, "pivot_for_pred_name"}, {7, "pivot_for_body_name"}}}};
const SerializedLayout kNestedContext{{}, {{{1, &kCondContext}, {2, &kWhileContext}}}};

// Calls `visit` with each endpoint, its message and its field number, and stores any changes back
// in `bytes`.
bool VisitSerialized(const SerializedLayout& layout, std::string& bytes,
                     const std::function<void(std::string&, const SerializedLayout&, int)>& visit,
                     int depth) {
  UnknownFieldSet fields;
  if (depth > kMaxDepth || !fields.ParseFromString(bytes)) return false;
  for (int i = 0; i < fields.field_count(); ++i) {
    UnknownField& field = *fields.mutable_field(i);
    if (field.type() != UnknownField::TYPE_LENGTH_DELIMITED) continue;
    std::string value(field.length_delimited());
    if (!value.empty() && std::ranges::count(layout.endpoints, field.number()) > 0) {
      visit(value, layout, field.number());
    }
    for (const auto& [number, inner] : layout.messages) {
      if (number == field.number() && !VisitSerialized(*inner, value, visit, depth + 1)) {
        return false;
      }
    }
    field.set_length_delimited(value);
  }
  return fields.SerializeToString(&bytes);
}

}  // namespace

bool IsVariableCollection(std::string_view key) {
  return key == "variables" || key == "trainable_variables" || key == "local_variables" ||
         key == "model_variables" || key == "moving_average_variables" ||
         key == "metric_variables" || key == "global_step";
}

const SerializedLayout* LayoutOfCollection(std::string_view key) {
  if (IsVariableCollection(key)) return &kVariable;
  if (key == "queue_runners") return &kQueueRunner;
  if (key == "savers") return &kSaver;
  if (key == "cond_context") return &kCondContext;
  if (key == "while_context") return &kWhileContext;
  return nullptr;
}

const SerializedLayout* LayoutOfAny(std::string_view type_url) {
  return type_url.ends_with("/tensorflow.AssetFileDef") ? &kAssetFile : nullptr;
}

std::string_view MessageName(const SerializedLayout& layout) { return layout.name; }

std::string_view MissingField(const SerializedLayout& layout, std::string_view bytes) {
  std::vector<int> present = {0};
  std::string copy(bytes);
  const auto note = [&](std::string& /*text*/, const SerializedLayout& message, int number) {
    if (&message == &layout) present.push_back(number);
  };
  VisitSerialized(layout, copy, note, 0);
  for (const auto& [number, name] : layout.required) {
    if (std::ranges::count(present, number) == 0) return name;
  }
  return {};
}

std::optional<std::vector<SerializedEndpoint>> ReadEndpoints(const SerializedLayout& layout,
                                                             std::string_view bytes) {
  std::vector<SerializedEndpoint> endpoints;
  std::string copy(bytes);
  const auto add = [&](std::string& text, const SerializedLayout& message, int number) {
    endpoints.push_back(
        {number, text, &message == &kValues, &message == &kExternalValue && number == 1});
  };
  if (!VisitSerialized(layout, copy, add, 0)) return std::nullopt;
  return endpoints;
}

std::optional<std::string> RewriteEndpoints(const SerializedLayout& layout, std::string_view bytes,
                                            const std::function<void(std::string&)>& rewrite) {
  std::string result(bytes);
  const auto visit = [&](std::string& text, const SerializedLayout& /*message*/,
                         int /*field_number*/) { rewrite(text); };
  if (!VisitSerialized(layout, result, visit, 0)) return std::nullopt;
  return result;
}

std::string_view FindHeldName(std::string_view bytes, std::string_view prefix,
                              const std::function<bool(std::string_view)>& is_name) {
  for (size_t at = bytes.find(prefix); at < bytes.size(); at = bytes.find(prefix, at + 1)) {
    const std::string_view rest = bytes.substr(at);
    const auto has_name = [&](size_t size) {
      return size > 0 && size <= rest.size() && is_name(rest.substr(0, size));
    };
    // Try the previous byte as a length prefix first. Word boundaries alone would miss names,
    // because a length byte or the next field's tag can have the value of a letter.
    const char before = at > 0 ? bytes[at - 1] : '\0';
    const size_t length = static_cast<unsigned char>(before);
    if (has_name(length)) return rest.substr(0, length);
    if (length > 2 && has_name(length - 2) && rest.substr(length - 2).starts_with(':')) {
      return rest.substr(0, length - 2);
    }
    if (IsNameCharacter(before)) continue;
    size_t word = prefix.size();
    while (word < rest.size() && IsNameCharacter(rest[word])) ++word;
    if (has_name(word)) return rest.substr(0, word);
  }
  return {};
}

}  // namespace graphdef
