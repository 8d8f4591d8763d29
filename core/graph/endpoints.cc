#include "core/graph/endpoints.h"

#include <algorithm>
#include <optional>

#include "core/graph/field_role.h"
#include "core/graph/model.h"
#include "core/graph/serialized_names.h"
#include "core/schema/schema.h"

namespace graphdef {
namespace {

// Keys are truncated to this length, because every endpoint under a key stores a copy of it.
constexpr size_t kLongestKey = 4096;

class EndpointReader {
 public:
  explicit EndpointReader(const Block& block) : block_(block) {}

  std::vector<Endpoint> Read(Field field) {
    owner_ = field.Child("key").String(kLongestKey);
    if (field.name() == "signature_def") {
      ReadSignature(field.Child("value"), "inputs", Endpoint::kSignatureInput);
      ReadSignature(field.Child("value"), "outputs", Endpoint::kSignatureOutput);
    } else if (field.name() == "collection_def") {
      Collect(field.Child("value"), Endpoint::kCollection);
      if (IsVariableCollection(owner_)) ReadVariables(field.Child("value").Child("bytes_list"));
    } else if (field.name() == "saver_def") {
      Collect(field, Endpoint::kSaver);
    } else if (field.name() == "asset_file_def") {
      Collect(field, Endpoint::kAsset);
    }
    return std::move(endpoints_);
  }

 private:
  // Adds every endpoint in `field` and its descendants. As in protobuf, only the last value of a
  // singular field counts. The parser's nesting limit bounds the recursion.
  void Collect(Field field, Endpoint::Place place, const std::optional<std::string>& key = {}) {
    if (IsEndpoint(RoleOf(field.info()))) {
      endpoints_.push_back({place, &block_, owner_, key.value_or(field.info()->name),
                            field.String(), field.value_span()});
    }
    if (field.message() == nullptr) return;
    for (const FieldInfo& info : field.message()->fields) {
      if (!info.repeated) {
        Collect(field.Child(info.name), place, key);
        continue;
      }
      for (const Field child : field.children(info.name)) Collect(child, place, key);
    }
  }

  void ReadSignature(Field signature, std::string_view map, Endpoint::Place place) {
    for (const Field entry : signature.children(map)) {
      Collect(entry.Child("value"), place, entry.Child("key").String(kLongestKey));
    }
  }

  void ReadVariables(Field bytes_list) {
    static const std::vector<FieldInfo>& fields = FindMessage("VariableDef")->fields;
    for (const Field value : bytes_list.children("value")) {
      const auto names = ReadEndpoints(*LayoutOfCollection(owner_), value.String());
      if (!names) continue;
      for (const SerializedEndpoint& name : *names) {
        const FieldInfo& info = *std::ranges::find(fields, name.field_number, &FieldInfo::number);
        endpoints_.push_back(
            {Endpoint::kVariable, &block_, owner_, info.name, name.text, value.value_span()});
      }
    }
  }

  const Block& block_;
  std::string owner_;
  std::vector<Endpoint> endpoints_;
};

}  // namespace

std::vector<Endpoint> EndpointsOf(const Model& model, const Block& block) {
  const FieldInfo* info = block.role == BlockRole::kField ? block.field() : nullptr;
  if (info == nullptr || block.owner().role() != MessageRole::kMetaGraph ||
      info->name == "meta_info_def")
    return {};
  const Tree tree = model.document().Parse(block);
  return EndpointReader(block).Read(tree.field());
}

std::vector<Endpoint> EndpointsOf(const Model& model, const MetaGraph& meta_graph) {
  std::vector<Endpoint> endpoints;
  for (const Block* block : model.FieldsOf(*meta_graph.container)) {
    for (Endpoint& endpoint : EndpointsOf(model, *block)) endpoints.push_back(std::move(endpoint));
  }
  return endpoints;
}

}  // namespace graphdef
