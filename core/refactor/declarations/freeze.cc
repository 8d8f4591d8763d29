#include "core/refactor/freeze.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::freeze {
namespace {

Refactoring Run(const Request& request) {
  const std::string signature = request.Text("signature");
  return Freeze(request.analysis, request.graph,
                {.checkpoint = request.checkpoint,
                 .signature = signature.empty() ? request.analysis.options().signature : signature,
                 .outputs = request.List("outputs"),
                 .inputs = request.List("inputs"),
                 .keep_initializers = request.Has("keepInitializers"),
                 .drop_updates = request.Has("dropUpdates")});
}

}  // namespace

extern const Declaration kRefactor{
    .name = "freeze",
    .summary = "Make one GraphDef, with the variables as constants",
    .details =
        "FILE is a SavedModel, a checkpoint's .meta, or a GraphDef with --checkpoint. The result "
        "has only what the signature or --outputs needs, with its calls inlined. The inputs and "
        "outputs of a signature are named after their keys.",
    .examples = {"edit freeze export/1 -o frozen.pb",
                 "edit freeze --outputs logits model.ckpt-900.meta -o frozen.pb"},
    .parameters = {{.key = "outputs",
                    .type = ValueType::kList,
                    .usage = "--outputs NODES",
                    .help = "The nodes to keep, in place of a signature's outputs",
                    .prompt = "The outputs to keep, or none for the signature's",
                    .names = Names::kNodes},
                   {.key = "inputs",
                    .type = ValueType::kList,
                    .usage = "--inputs TENSORS",
                    .help = "Tensors that become Placeholders",
                    .names = Names::kTensors},
                   {.key = "signature",
                    .usage = "--signature NAME",
                    .help = "The signature to freeze, if not serving_default",
                    .names = Names::kSignatures},
                   {.key = kCheckpointKey,
                    .usage = "--checkpoint PREFIX",
                    .help = "Take the values from this checkpoint, not from the one beside FILE"},
                   {.key = "keepInitializers",
                    .type = ValueType::kFlag,
                    .usage = "--keep-initializers",
                    .help = "Keep lookup tables, and a node init_all_tables that fills them"},
                   {.key = "dropUpdates",
                    .type = ValueType::kFlag,
                    .usage = "--drop-updates",
                    .help = "Leave out the updates of variables that no output reads"}},
    .run = Run,
    .result = Result::kFile,
};

}  // namespace graphdef::refactor::freeze
