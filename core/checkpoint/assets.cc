#include "core/checkpoint/assets.h"

#include <filesystem>
#include <protozero/pbf_reader.hpp>
#include <unordered_set>

#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/graph/model.h"

namespace graphdef {
namespace {

Asset MakeAsset(const Graph& graph, const std::string& filename, const std::string& tensor,
                Span span) {
  const std::filesystem::path path = std::filesystem::path(filename).lexically_normal();
  return {.filename = path.generic_string(),
          .is_outside = path.is_absolute() || (!path.empty() && *path.begin() == ".."),
          .node = FindEndpointNode(graph.scope, tensor),
          .span = span};
}

// Returns the last string or message with this field number, or "" if there is none.
std::string BytesField(const std::string& message, uint32_t number) {
  std::string bytes;
  try {
    protozero::pbf_reader reader(message);
    while (reader.next(number, protozero::pbf_wire_type::length_delimited)) {
      bytes = reader.get_string();
    }
  } catch (const protozero::exception&) {
    return "";
  }
  return bytes;
}

Asset AssetInDef(const Graph& graph, Field def) {
  const Field filename = def.Child("filename");
  return MakeAsset(graph, filename.String(), def.Child("tensor_info").Child("name").String(),
                   filename ? filename.value_span() : def.name_span());
}

// Reads a google.protobuf.Any that holds an AssetFileDef, either serialized or written out.
Asset AssetInAny(const Graph& graph, Field any) {
  for (const Field child : any.children()) {
    if (child.kind() == ValueKind::kMessage) return AssetInDef(graph, child);
  }
  const Field value = any.Child("value");
  const std::string def = value.String();
  return MakeAsset(graph, BytesField(def, 2), BytesField(BytesField(def, 1), 1),
                   value ? value.value_span() : any.name_span());
}

}  // namespace

std::vector<Asset> AssetsOf(const Graph& graph) {
  if (graph.meta_graph == nullptr) return {};
  const Model& model = *graph.scope.model;
  std::vector<Asset> assets;
  for (const Block* block : model.FieldsOf(*graph.meta_graph->container, "asset_file_def")) {
    const Tree tree = model.document().Parse(*block);
    if (!tree.damaged) assets.push_back(AssetInDef(graph, tree.field()));
  }
  if (!assets.empty()) return assets;
  for (const Block* block : model.FieldsOf(*graph.meta_graph->container, "collection_def")) {
    const Tree tree = model.document().Parse(*block);
    if (tree.damaged || tree.field().Child("key").String() != "saved_model_assets") continue;
    for (const Field any : tree.field().Child("value").Child("any_list").children("value")) {
      assets.push_back(AssetInAny(graph, any));
    }
  }
  return assets;
}

const FolderFile* FindAsset(const ModelFolder& folder, const Asset& asset) {
  for (std::string_view path = asset.filename;;) {
    if (const auto found = folder.assets.find(path); found != folder.assets.end()) {
      const bool is_exact = path.size() == asset.filename.size();
      return is_exact || found->second.is_unlisted_folder ? &found->second : nullptr;
    }
    if (path.empty()) return nullptr;
    const size_t slash = path.rfind('/');
    path = path.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
}

bool IsAssetUsed(const Node& node) {
  std::vector<const Node*> pending = {&node};
  std::unordered_set<const Node*> seen = {&node};
  while (!pending.empty()) {
    const Node& holder = *pending.back();
    pending.pop_back();
    for (const Reference* use : UsesOf(*holder.symbol)) {
      const Node* next = use->user;
      if (!use->is_data() || next->op() == "VarIsInitializedOp") continue;
      if (IsAssignOp(next->op())) {
        next = next->inputs().front().target();
      } else if (next->op() != "Identity" && next->op() != "ReadVariableOp") {
        return true;
      }
      if (next != nullptr && seen.insert(next).second) pending.push_back(next);
    }
  }
  return false;
}

}  // namespace graphdef
