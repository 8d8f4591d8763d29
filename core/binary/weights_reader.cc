#include "core/binary/weights_reader.h"

#include <string>
#include <utility>

#include "core/binary/printer.h"
#include "core/binary/recognition.h"
#include "core/graph/name_syntax.h"
#include "core/support/input_error.h"
#include "core/syntax/parser.h"

namespace graphdef {
namespace {

void ReadConstant(Field node, Weight& weight) {
  const Field attr = node.Entry("attr", "value");
  if (!attr) return;
  const Field tensor = attr.Child("value").Child("tensor");
  weight.is_constant = true;
  weight.dtype = static_cast<DataType>(tensor.Child("dtype").Int());
  for (const Field dim : tensor.Child("tensor_shape").children("dim")) {
    weight.dims.push_back(dim.Child("size").Int());
  }
}

// OpenCV replaces a Dequantize whose inputs are all constants with a float constant that has the
// shape of its first input. This does the same to `weights`.
void FoldDequantize(Field node, Weights& weights) {
  const Weight* quantized = nullptr;
  for (const Field field : node.children("input")) {
    const std::string input = field.String();
    const auto found = weights.find(ParseInput(input, /*in_function=*/false).name);
    if (found == weights.end() || !found->second.is_constant) return;
    if (quantized == nullptr) quantized = &found->second;
  }
  if (quantized == nullptr) return;
  Weight& weight = weights[node.Child("name").String()];
  weight.is_constant = true;
  weight.dtype = DataType::kFloat;
  weight.dims = quantized->dims;
}

}  // namespace

Weights ReadWeights(const ByteSource& source) {
  const std::string bytes = source.Start(kBytesThatShowKind);
  const std::optional<BinaryGuess> guess = GuessBinaryKind(bytes);
  if (!guess || guess->kind != FileKind::kGraph) {
    const std::string actual = guess ? std::string("a ").append(KindName(guess->kind))
                                     : std::string(DescribeForeignBinary(bytes));
    throw InputError("the weights file is not a binary GraphDef" +
                     (actual.empty() ? "" : ", but " + actual));
  }
  const MessageInfo& graph = *RootMessage(FileKind::kGraph);
  const std::string text = PrintBinary(source, graph, Folding::kHandles).text;
  const Tree tree = ParseMessage(text, &graph, ParseOptions{.binary = &source});
  Weights weights;
  for (const Field node : tree.root().children("node")) {
    Weight weight{.op = node.Child("op").String()};
    if (weight.op == "Const") ReadConstant(node, weight);
    weights.emplace(node.Child("name").String(), std::move(weight));
  }
  for (const Field node : tree.root().children("node")) {
    if (node.Child("op").String() == "Dequantize") FoldDequantize(node, weights);
  }
  return weights;
}

}  // namespace graphdef
