#include "core/refactor/package.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::package {
namespace {

Refactoring Run(const Request& request) {
  std::string signature = request.Text("signature");
  if (signature.empty()) signature = request.analysis.options().signature;
  return Package(request.analysis, request.graph,
                 {.inputs = request.List("inputs"),
                  .outputs = request.List("outputs"),
                  .function = request.Text("function"),
                  .signature = signature.empty() ? "serving_default" : signature});
}

}  // namespace

extern const Declaration kRefactor{
    .name = "package",
    .summary = "Make a SavedModel for Serving, or add a signature to one",
    .details =
        "FILE is a frozen graph or a SavedModel. A tensor may be given a key, as in image=input:0. "
        "The signature is serving_default, unless --signature names another.",
    .examples =
        {"edit package --inputs image=input --outputs scores=softmax frozen.pb -o models/net/1",
         "edit package --function predict model --in-place"},
    .parameters = {{.key = "outputs",
                    .type = ValueType::kList,
                    .usage = "--outputs TENSORS",
                    .help = "What the signature returns; the default is the likely outputs",
                    .prompt = "The outputs, or none for the likely ones",
                    .names = Names::kTensors},
                   {.key = "inputs",
                    .type = ValueType::kList,
                    .usage = "--inputs TENSORS",
                    .help = "What it takes; the default is the Placeholders that are needed",
                    .prompt = "The inputs, or none for the Placeholders that the outputs need",
                    .names = Names::kTensors},
                   {.key = "function",
                    .usage = "--function NAME",
                    .help = "The saved function of a TensorFlow 2 model that it calls"},
                   {.key = "signature",
                    .usage = "--signature NAME",
                    .help = "The signature's name, if not serving_default"}},
    .run = Run,
    .result = Result::kFolder,
};

}  // namespace graphdef::refactor::package
