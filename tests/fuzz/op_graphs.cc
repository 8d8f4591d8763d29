#include "tests/fuzz/op_graphs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/schema/op_registry.h"
#include "core/shapes/shape_function.h"
#include "tests/support/fixture.h"

namespace graphdef::fuzz {
namespace {

// The ranks to give to an op's inputs: one for integer constants, and one for all other inputs.
struct Ranks {
  int of_constants = 0;
  int of_others = 0;
};

DataType TypeFor(const AttrDef& attr) {
  const std::span<const DataType> allowed = attr.allowed.types();
  for (const DataType type : {DataType::kFloat, DataType::kInt32}) {
    if (allowed.empty() || std::ranges::count(allowed, type) > 0) return type;
  }
  return allowed.front();
}

std::string ValueFor(const AttrDef& attr) {
  if (attr.type == "type") return "type: " + DataTypeName(TypeFor(attr));
  if (attr.default_value) return AttrValueText(*attr.default_value).value_or("");
  if (attr.type == "string" && attr.allowed.size > 0) {
    return fmt::format("s: \"{}\"", attr.allowed.strings().front());
  }
  static const std::map<std::string_view, std::string> kValues = {
      {"int", "i: 2"},
      {"float", "f: 1"},
      {"bool", "b: false"},
      {"string", "s: \"ab,bc->ac\""},
      {"shape", "shape { dim { size: 2 } }"},
      {"list(int)", "list { i: [1, 2, 2, 1] }"},
      {"list(type)", "list { type: [DT_FLOAT, DT_FLOAT] }"},
      {"list(shape)", "list { shape { dim { size: 2 } } shape { } }"}};
  const auto value = kValues.find(attr.type);
  return value != kValues.end() ? value->second : "list { }";
}

std::string Input(const std::string& name, DataType type, bool is_ref, Ranks ranks) {
  const bool is_constant = !is_ref && (type == DataType::kInt32 || type == DataType::kInt64);
  std::string dims;
  for (int i = 0; i < (is_constant ? ranks.of_constants : ranks.of_others); ++i) {
    dims += "dim { size: 2 } ";
  }
  if (is_constant) {
    return fmt::format(
        "node {{ name: \"{0}\" op: \"Const\" @dtype={1} "
        "@value={{ tensor {{ dtype: {1} tensor_shape {{ {2}}} {3}_val: 1 }} }} }}\n",
        name, DataTypeName(type), dims, type == DataType::kInt32 ? "int" : "int64");
  }
  const bool is_handle = type == DataType::kResource;
  const char* op = is_ref ? "VariableV2" : is_handle ? "VarHandleOp" : "Placeholder";
  return fmt::format("node {{ name: \"{}\" op: \"{}\" @dtype={} @shape={{ shape {{ {}}} }} }}\n",
                     name, op, DataTypeName(is_handle ? DataType::kFloat : type), dims);
}

std::string Graph(const OpDef& op, Ranks ranks) {
  std::string inputs;
  std::string fields;
  for (const ArgDef& arg : op.inputs) {
    const AttrDef* attr = op.FindAttr(arg.type_attr);
    const DataType type = attr != nullptr              ? TypeFor(*attr)
                          : arg.type_list_attr.empty() ? arg.type
                                                       : DataType::kFloat;
    for (int i = 0; i < (arg.is_list() ? 2 : 1); ++i) {
      const std::string name = fmt::format("{}{}", arg.name, i);
      inputs += Input(name, type, arg.is_ref, ranks);
      fields += fmt::format("input: \"{}\" ", name);
    }
  }
  for (const AttrDef& attr : op.attrs) {
    fields += fmt::format("@{}={{ {} }} ", attr.name, ValueFor(attr));
  }
  return testing::Expand(
      fmt::format("{}node {{ name: \"y\" op: \"{}\" {}}}\n", inputs, op.name, fields));
}

}  // namespace

std::vector<std::string> OneOpGraphs() {
  std::vector<std::string> graphs;
  for (const shapes::ShapeFunctions family : shapes::AllFamilies()) {
    for (const shapes::ShapeFunction& function : family) {
      // The ops of one ShapeFunction share its code, so only the first is used.
      const OpDef* op = OpRegistry::Builtin()->Find(function.ops.substr(0, function.ops.find(' ')));
      if (op == nullptr) continue;
      for (const Ranks ranks : {Ranks{0, 1}, Ranks{1, 2}, Ranks{1, 4}, Ranks{2, 2}}) {
        graphs.push_back(Graph(*op, ranks));
      }
    }
  }
  return graphs;
}

}  // namespace graphdef::fuzz
