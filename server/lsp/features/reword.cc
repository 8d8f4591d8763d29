// Rewords the messages that a client got by running the command line. docs/editors.md describes it.
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "server/lsp/editor_wording.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

Json RewordMessages(Session& session, const Json& params) {
  auto messages = Member(params, "messages").get<std::vector<std::string>>();
  for (std::string& message : messages) message = ForEditor(message, session.client());
  return messages;
}

}  // namespace

extern const Feature kReword{
    [](Registry& registry) { registry.OnRequest("graphdef/reword", RewordMessages); }};

}  // namespace graphdef::features
