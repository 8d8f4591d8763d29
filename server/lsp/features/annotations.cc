// Semantic tokens and inlay hints: what an editor draws over the text.
#include <nlohmann/json.hpp>
#include <utility>

#include "core/features/inlay_hints.h"
#include "core/features/semantic_tokens.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

constexpr int kTypeHint = 1;
constexpr int kParameterHint = 2;

Json Legend() {
  // The order must match the TokenType enum and the bits that Modifiers() sets.
  return {{"tokenTypes",
           {"variable", "parameter", "function", "property", "namespace", "type", "enumMember"}},
          {"tokenModifiers", {"declaration", "readonly", "defaultLibrary", "deprecated"}}};
}

uint32_t Modifiers(const SemanticToken& token) {
  return (token.is_definition ? 1 : 0) | (token.is_constant ? 2 : 0) |
         (token.is_registered_op ? 4 : 0) | (token.is_deprecated ? 8 : 0);
}

Json EncodedTokens(Session& session, const OpenDocument& document, Span span) {
  const std::vector<SemanticToken> found =
      SemanticTokens(document.analysis(), span, kMaxSemanticTokens, session.interrupt());
  if (found.size() >= kMaxSemanticTokens) {
    session.ReportLimit(document, kMaxSemanticTokens, "semantic highlights");
  }
  const Document& text = document.analysis().document();
  std::vector<uint32_t> data;
  Position previous;
  for (const SemanticToken& token : found) {
    const Position start = text.PositionOf(token.span.begin, document.unit());
    const Position end = text.PositionOf(token.span.end, document.unit());
    if (start.line != previous.line) previous.column = 0;
    data.insert(data.end(),
                {start.line - previous.line, start.column - previous.column,
                 end.column - start.column, static_cast<uint32_t>(token.kind), Modifiers(token)});
    previous = start;
  }
  Json tokens;
  tokens["data"] = data;
  return tokens;
}

Json AllTokens(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  return EncodedTokens(session, document, {0, document.analysis().document().size()});
}

Json TokensInRange(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  return EncodedTokens(session, document, document.SpanOf(Member(params, "range")));
}

Json Hints(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const Span span = document.SpanOf(Member(params, "range"));
  Json hints = Json::array();
  for (InlayHint& hint :
       InlayHints(document.analysis(), span, kMaxInlayHints, session.interrupt())) {
    const bool is_argument = hint.kind == InlayHint::kArgument;
    Json json;
    json["position"] = document.ToPosition(hint.offset);
    json["label"] = std::move(hint.label);
    json["kind"] = is_argument ? kParameterHint : kTypeHint;
    json[is_argument ? "paddingRight" : "paddingLeft"] = true;
    hints.push_back(std::move(json));
  }
  if (hints.size() >= kMaxInlayHints) session.ReportLimit(document, kMaxInlayHints, "inlay hints");
  return hints;
}

void InstallAnnotations(Registry& registry) {
  registry.Advertise("semanticTokensProvider",
                     {{"legend", Legend()}, {"full", true}, {"range", true}});
  registry.OnLongRequest("textDocument/semanticTokens/full", AllTokens);
  registry.OnRequest("textDocument/semanticTokens/range", TokensInRange);
  registry.Advertise("inlayHintProvider", true);
  registry.OnRequest("textDocument/inlayHint", Hints);
}

}  // namespace

extern const Feature kAnnotations{InstallAnnotations};

}  // namespace graphdef::features
