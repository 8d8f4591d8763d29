#include "core/binary/weights_reader.h"

#include <google/protobuf/descriptor.h>

#include <string>
#include <utility>
#include <vector>

#include "core/binary/message.h"
#include "core/binary/recognition.h"
#include "core/graph/name_syntax.h"
#include "core/support/input_error.h"

namespace graphdef {
namespace {

namespace pb = google::protobuf;

const pb::FieldDescriptor* FieldOf(const pb::Message& message, const char* name) {
  return message.GetDescriptor()->FindFieldByName(name);
}

std::string String(const pb::Message& message, const char* name) {
  return message.GetReflection()->GetString(message, FieldOf(message, name));
}

const pb::Message& Child(const pb::Message& message, const char* name) {
  return message.GetReflection()->GetMessage(message, FieldOf(message, name));
}

std::vector<const pb::Message*> Children(const pb::Message& message, const char* name) {
  const pb::Reflection& in = *message.GetReflection();
  const pb::FieldDescriptor* field = FieldOf(message, name);
  std::vector<const pb::Message*> children(in.FieldSize(message, field));
  for (size_t i = 0; i < children.size(); ++i) {
    children[i] = &in.GetRepeatedMessage(message, field, static_cast<int>(i));
  }
  return children;
}

void ReadConstant(const pb::Message& node, Weight& weight) {
  for (const pb::Message* attr : Children(node, "attr")) {
    if (String(*attr, "key") != "value") continue;
    const pb::Message& tensor = Child(Child(*attr, "value"), "tensor");
    weight.is_constant = true;
    weight.dtype = static_cast<DataType>(
        tensor.GetReflection()->GetEnumValue(tensor, FieldOf(tensor, "dtype")));
    for (const pb::Message* dim : Children(Child(tensor, "tensor_shape"), "dim")) {
      weight.dims.push_back(dim->GetReflection()->GetInt64(*dim, FieldOf(*dim, "size")));
    }
  }
}

// OpenCV replaces a Dequantize whose inputs are all constants with a float constant that has the
// shape of its first input. This does the same to `weights`.
void FoldDequantize(const pb::Message& node, Weights& weights) {
  const pb::Reflection& in = *node.GetReflection();
  const pb::FieldDescriptor* inputs = FieldOf(node, "input");
  const Weight* quantized = nullptr;
  for (int i = 0; i < in.FieldSize(node, inputs); ++i) {
    const std::string input = in.GetRepeatedString(node, inputs, i);
    const auto found = weights.find(ParseInput(input, /*in_function=*/false).name);
    if (found == weights.end() || !found->second.is_constant) return;
    if (i == 0) quantized = &found->second;
  }
  if (quantized == nullptr) return;
  Weight& weight = weights[String(node, "name")];
  weight.is_constant = true;
  weight.dtype = DataType::kFloat;
  weight.dims = quantized->dims;
}

}  // namespace

Weights ReadWeights(std::string_view bytes) {
  const std::optional<BinaryGuess> guess = GuessBinaryKind(bytes);
  if (!guess || guess->kind != FileKind::kGraph) {
    const std::string actual = guess ? std::string("a ").append(KindName(guess->kind))
                                     : std::string(DescribeForeignBinary(bytes));
    throw InputError("the weights file is not a binary GraphDef" +
                     (actual.empty() ? "" : ", but " + actual));
  }
  pb::Arena arena;
  const std::vector<const pb::Message*> nodes =
      Children(ParseBinary(bytes, *RootMessage(FileKind::kGraph), arena), "node");
  Weights weights;
  for (const pb::Message* node : nodes) {
    Weight weight{.op = String(*node, "op")};
    if (weight.op == "Const") ReadConstant(*node, weight);
    weights.emplace(String(*node, "name"), std::move(weight));
  }
  for (const pb::Message* node : nodes) {
    if (String(*node, "op") == "Dequantize") FoldDequantize(*node, weights);
  }
  return weights;
}

}  // namespace graphdef
