#include "core/graph/mentions.h"

#include <set>

#include "core/graph/model.h"
#include "core/schema/variable_def.h"

namespace graphdef {
namespace {

constexpr size_t kLongestKey = 4096;  // each endpoint under it has a copy

class EndpointReader {
 public:
  explicit EndpointReader(const Block& block) : block_(block) {}

  std::vector<Endpoint> Read(Field field) {
    if (field.name() == "signature_def") {
      owner_ = field.Child("key").String(kLongestKey);
      ReadSignature(field.Child("value"), "inputs", Endpoint::kSignatureInput);
      ReadSignature(field.Child("value"), "outputs", Endpoint::kSignatureOutput);
    } else if (field.name() == "collection_def") {
      owner_ = field.Child("key").String(kLongestKey);
      ReadCollection(field.Child("value"));
    } else if (field.name() == "saver_def") {
      for (const char* name : {"filename_tensor_name", "save_tensor_name", "restore_op_name"}) {
        Add(Endpoint::kSaver, name, field.Child(name));
      }
    } else {
      ReadTensorInfo(field.Child("tensor_info"), Endpoint::kAsset, "tensor_info");
    }
    return std::move(endpoints_);
  }

 private:
  void Add(Endpoint::Place place, const std::string& key, Field string) {
    if (string)
      endpoints_.push_back({place, &block_, owner_, key, string.String(), string.value_span()});
  }

  void ReadSignature(Field signature, std::string_view map, Endpoint::Place place) {
    for (const Field entry : signature.children(map)) {
      ReadTensorInfo(entry.Child("value"), place, entry.Child("key").String(kLongestKey));
    }
  }

  // The parser bounds how deeply composite tensors nest.
  void ReadTensorInfo(Field info, Endpoint::Place place, const std::string& key) {
    Add(place, key, info.Child("name"));
    for (const Field part : info.Child("coo_sparse").children()) Add(place, key, part);
    for (const Field component : info.Child("composite_tensor").children("components")) {
      ReadTensorInfo(component, place, key);
    }
  }

  void ReadCollection(Field collection) {
    for (const Field value : collection.Child("node_list").children("value"))
      Add(Endpoint::kCollection, "value", value);
    if (!IsVariableCollection(owner_)) return;
    for (const Field value : collection.Child("bytes_list").children("value")) {
      for (VariableName& name : NamesInVariableDef(value.String())) {
        endpoints_.push_back({Endpoint::kVariable, &block_, owner_, std::string(name.field),
                              std::move(name.value), value.value_span()});
      }
    }
  }

  const Block& block_;
  std::string owner_;
  std::vector<Endpoint> endpoints_;
};

}  // namespace

std::vector<Return> ReturnsOf(const Function& function) {
  const Model& model = *function.scope.model;
  std::vector<Return> returns;
  for (const Block* block : model.FieldsOf(*function.scope.container)) {
    const FieldInfo* info = block->field();
    if (info == nullptr || (info->name != "ret" && info->name != "control_ret")) continue;
    const Tree tree = model.document().Parse(*block);
    const Field key = tree.field().Child("key");
    const Field value = tree.field().Child("value");
    returns.push_back({.block = block,
                       .is_control = info->name != "ret",
                       .key = key.String(),
                       .value = value.String(),
                       .key_span = key ? key.value_span() : tree.field().name_span(),
                       .value_span = value ? value.value_span() : tree.field().name_span()});
  }
  std::set<std::pair<bool, std::string_view>> later;
  for (auto it = returns.rbegin(); it != returns.rend(); ++it) {
    it->superseded = !later.emplace(it->is_control, it->key).second;
  }
  return returns;
}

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
