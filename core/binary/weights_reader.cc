#include "core/binary/weights_reader.h"

#include <string>
#include <utility>

#include "core/binary/printer.h"
#include "core/binary/recognition.h"
#include "core/graph/name_syntax.h"
#include "core/support/arena.h"
#include "core/support/input_error.h"
#include "core/syntax/parser.h"

namespace graphdef {
namespace {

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
  if (quantized != nullptr) weights[node.Child("name").String()] = Dequantized(*quantized);
}

}  // namespace

Weights ReadWeights(const ByteSource& source) {
  const std::string bytes = source.Start(kBytesThatShowKind);
  const std::optional<BinaryGuess> guess = GuessBinaryKind(bytes);
  if (!guess || guess->kind != FileKind::kGraph) {
    const std::string actual = guess ? std::string("a ").append(KindName(guess->kind))
                                     : std::string(DescribeForeignBinary(bytes));
    throw InputError(
        "the weights file is not a binary GraphDef" + (actual.empty() ? "" : ", but " + actual) +
        (guess && (guess->kind == FileKind::kSavedModel || guess->kind == FileKind::kMetaGraph)
             ? "; freeze it first with `graphdef-ls edit freeze`"
             : ""));
  }
  const MessageInfo& graph = *RootMessage(FileKind::kGraph);
  const std::string text = PrintBinary(source, graph, Folding::kHandles).text;
  const Tree tree = ParseMessage(text, &graph, ParseOptions{.binary = &source});
  Weights weights;
  Arena arena;
  for (const Field node : tree.root().children("node")) {
    Weight weight{.op = node.Child("op").String()};
    if (const Field value = node.Entry("attr", "value"); value && weight.op == "Const")
      weight = WeightOf(DecodeTensor(value.Child("value").Child("tensor"), arena));
    weights.emplace(node.Child("name").String(), std::move(weight));
  }
  for (const Field node : tree.root().children("node")) {
    if (node.Child("op").String() == "Dequantize") FoldDequantize(node, weights);
  }
  return weights;
}

}  // namespace graphdef
