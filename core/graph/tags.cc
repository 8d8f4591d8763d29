#include "core/graph/tags.h"

#include <fmt/core.h>

#include "core/text/quote.h"

namespace graphdef {
namespace {

std::string TagsText(const std::set<std::string>& tags) {
  return tags.empty() ? "no tags" : Quoted(Joined({tags.begin(), tags.end()}, ","));
}

}  // namespace

std::string WhyTagsMatchNothing(const Model& model, const std::set<std::string>& tags) {
  if (tags.empty() || model.document().kind() != FileKind::kSavedModel ||
      model.meta_graphs().empty() || model.tagged_meta_graph() != nullptr) {
    return "";
  }
  std::vector<std::string> present;
  for (const MetaGraph* meta_graph : model.meta_graphs()) {
    present.push_back(TagsText(meta_graph->tags));
  }
  return fmt::format("no meta graph has exactly the tags {}; the model has {}", TagsText(tags),
                     Joined(present));
}

}  // namespace graphdef
