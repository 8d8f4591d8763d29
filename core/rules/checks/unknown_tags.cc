#include "core/graph/tags.h"
#include "core/rules/folder_kit.h"

namespace graphdef::rules::unknown_tags {
namespace {

void Check(RuleContext& context) {
  std::string message = WhyTagsMatchNothing(context.model(), context.options().tags);
  if (!message.empty()) context.Report(MetaGraphSpan(context, "meta_info_def"), std::move(message));
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-tags",
    .summary = "A SavedModel has no meta graph with the tags that `--tags` asks for.",
    .remedy = {.help = "pass the tags of one meta graph to the loader and to --tags"},
    .explanation =
        "A loader takes the first meta graph whose tags are exactly those that it asks for, in any "
        "order. One with more tags does not match.",
    .example = R"(# This is checked with --tags serve.
meta_graphs { meta_info_def { tags: "serve" tags: "gpu" } }
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::unknown_tags
