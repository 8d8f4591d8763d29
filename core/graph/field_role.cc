#include "core/graph/field_role.h"

#include <initializer_list>
#include <string_view>
#include <unordered_map>

#include "core/schema/schema.h"

namespace graphdef {
namespace {

const FieldInfo* FieldAt(std::string_view root, std::initializer_list<std::string_view> path) {
  const MessageInfo* message = FindMessage(root);
  const FieldInfo* field = nullptr;
  for (const std::string_view name : path) {
    field = message->Find(name);
    message = field->message;
  }
  return field;
}

}  // namespace

FieldRole RoleOf(const FieldInfo* field) {
  using enum FieldRole;
  static const std::unordered_map<const FieldInfo*, FieldRole> kRoles = {
      {FieldAt("NodeDef", {"name"}), kNodeName},
      {FieldAt("NodeDef", {"op"}), kOp},
      {FieldAt("NodeDef", {"input"}), kInput},
      {FieldAt("NodeDef", {"device"}), kDevice},
      {FieldAt("NodeDef", {"attr", "key"}), kAttrKey},
      {FieldAt("NameAttrList", {"attr", "key"}), kAttrKey},
      {FieldAt("NameAttrList", {"name"}), kFunctionReference},
      {FieldAt("AttrValue", {"s"}), kAttrString},
      {FieldAt("AttrValue", {"list", "s"}), kAttrString},
      {FieldAt("AttrValue", {"placeholder"}), kPlaceholder},
      {FieldAt("OpDef", {"name"}), kSignatureName},
      {FieldAt("OpDef", {"input_arg", "name"}), kArgumentName},
      {FieldAt("FunctionDef", {"ret", "key"}), kReturnKey},
      {FieldAt("FunctionDef", {"ret", "value"}), kReturnValue},
      {FieldAt("FunctionDef", {"control_ret", "key"}), kControlReturnKey},
      {FieldAt("FunctionDef", {"control_ret", "value"}), kControlReturnValue},
      {FieldAt("GradientDef", {"function_name"}), kFunctionLabel},
      {FieldAt("GradientDef", {"gradient_func"}), kFunctionReference},
      {FieldAt("RegisteredGradient", {"gradient_func"}), kFunctionReference},
      {FieldAt("SavedFunction", {"concrete_functions"}), kFunctionReference},
      {FieldAt("SavedBareConcreteFunction", {"concrete_function_name"}), kFunctionReference},
      {FieldAt("SavedObjectGraph", {"concrete_functions", "key"}), kFunctionReference},
      {FieldAt("CapturedTensor", {"concrete_function"}), kFunctionReference},
      {FieldAt("MetaGraphDef", {"meta_info_def", "function_aliases", "key"}), kFunctionLabel},
      {FieldAt("TensorInfo", {"name"}), kEndpointTensor},
      {FieldAt("TensorInfo", {"coo_sparse", "values_tensor_name"}), kEndpointTensor},
      {FieldAt("TensorInfo", {"coo_sparse", "indices_tensor_name"}), kEndpointTensor},
      {FieldAt("TensorInfo", {"coo_sparse", "dense_shape_tensor_name"}), kEndpointTensor},
      {FieldAt("SavedConstant", {"operation"}), kEndpointNode},
      {FieldAt("SaverDef", {"filename_tensor_name"}), kEndpointTensor},
      {FieldAt("SaverDef", {"save_tensor_name"}), kEndpointTensor},
      {FieldAt("SaverDef", {"restore_op_name"}), kEndpointNode},
      {FieldAt("CollectionDef", {"node_list", "value"}), kEndpointNode},
  };
  const auto found = kRoles.find(field);
  return found == kRoles.end() ? kNone : found->second;
}

const Scope* ScopeForNames(const Model& model, const Container& container) {
  if (const Scope* scope = model.ScopeOf(container)) return scope;
  const MetaGraph* meta_graph = model.MetaGraphOf(container);
  return meta_graph != nullptr && meta_graph->graph != nullptr ? &meta_graph->graph->scope
                                                               : nullptr;
}

}  // namespace graphdef
