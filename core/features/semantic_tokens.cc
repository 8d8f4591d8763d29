#include "core/features/semantic_tokens.h"

#include <optional>
#include <string>
#include <string_view>

#include "core/features/support/blocks.h"
#include "core/graph/device.h"
#include "core/graph/field_role.h"
#include "core/graph/name_syntax.h"

namespace graphdef {
namespace {

// Classifies the values of one block.
class Classifier {
 public:
  Classifier(const Model& model, const Block& block)
      : node_(model.NodeOf(block)), scope_(ScopeForNames(model, *block.after)) {
    in_signature_ = in_function() && scope_->function->signature_block == &block;
  }

  std::optional<SemanticToken> Classify(Field field) {
    if (field.info() == nullptr) return std::nullopt;
    if (field.kind() == ValueKind::kScalar) return EnumValue(field);
    if (field.kind() != ValueKind::kString || scope_ == nullptr) return std::nullopt;
    const FieldRole role = RoleOf(field.info());
    if (role == FieldRole::kNone) return std::nullopt;
    field_ = field;
    text_ = field.StringView(scratch_);
    return String(role);
  }

 private:
  bool in_function() const { return scope_ != nullptr && scope_->function != nullptr; }

  static std::optional<SemanticToken> EnumValue(Field field) {
    const EnumInfo* type = field.info()->enumeration;
    if (type == nullptr || type->Find(field.value_text()) == nullptr) return std::nullopt;
    return SemanticToken{field.value_span(),
                         type->name == "DataType" ? TokenType::kType : TokenType::kEnumValue};
  }

  std::optional<SemanticToken> String(FieldRole role) const {
    switch (role) {
      case FieldRole::kNodeName:
        return Definition(TokenType::kNode);
      case FieldRole::kSignatureName:
        return Definition(TokenType::kFunction);
      case FieldRole::kArgumentName:
        return in_signature_ ? Definition(TokenType::kArgument) : std::nullopt;
      case FieldRole::kOp:
        return Op();
      case FieldRole::kFunctionReference:
      case FieldRole::kFunctionLabel:
        if (scope_->graph->FindFunction(text_) == nullptr) return std::nullopt;
        return Over(text_, TokenType::kFunction);
      case FieldRole::kDevice:
        if (!ParseDevice(text_)) return std::nullopt;
        return Over(text_, TokenType::kDevice);
      case FieldRole::kAttrKey:
      case FieldRole::kPlaceholder:
        return Over(text_, TokenType::kAttr);
      case FieldRole::kAttrString:
        return Colocation();
      case FieldRole::kReturnKey:
      case FieldRole::kControlReturnKey:
        return Over(text_, TokenType::kArgument);
      case FieldRole::kInput:
      case FieldRole::kReturnValue:
      case FieldRole::kEndpointTensor:
      case FieldRole::kEndpointNode:
        return Use(ParseInput(text_, in_function()).name);
      case FieldRole::kControlReturnValue:
        return Use(text_);
      case FieldRole::kNone:
        break;
    }
    return std::nullopt;
  }

  // Returns a token for `part`, which must be a view into `text_`. If the literal has escapes, the
  // source position of `part` is unknown, so the token covers the whole literal.
  SemanticToken Over(std::string_view part, TokenType kind) const {
    Span span = field_.value_span();
    if (field_.record().plain) {
      span.begin += 1 + (part.data() - text_.data());
      span.end = span.begin + part.size();
    }
    return {span, kind};
  }

  std::optional<SemanticToken> Definition(TokenType kind) const {
    SemanticToken token = Over(text_, kind);
    token.is_definition = true;
    token.is_constant = node_ != nullptr && node_->op() == "Const";
    return token;
  }

  std::optional<SemanticToken> Op() const {
    if (node_ == nullptr || node_->type->op == nullptr) return std::nullopt;
    SemanticToken token = Over(text_, TokenType::kFunction);
    token.is_registered_op = node_->type->origin == OpOrigin::kRegistered;
    token.is_deprecated = node_->type->op->deprecated_since.has_value();
    return token;
  }

  std::optional<SemanticToken> Colocation() const {
    if (!text_.starts_with(kColocationPrefix) ||
        field_.parent().parent().parent().Child("key").String() != "_class") {
      return std::nullopt;
    }
    return Use(text_.substr(kColocationPrefix.size()));
  }

  std::optional<SemanticToken> Use(std::string_view name) const {
    const Symbol* symbol = name.empty() ? nullptr : scope_->FindSymbol(name);
    if (symbol == nullptr || !symbol->is_defined()) return std::nullopt;
    if (symbol->argument >= 0) return Over(name, TokenType::kArgument);
    SemanticToken token = Over(name, TokenType::kNode);
    token.is_constant = symbol->node->op() == "Const";
    return token;
  }

  const Node* node_;
  const Scope* scope_;
  bool in_signature_ = false;
  Field field_;
  std::string_view text_;
  std::string scratch_;
};

}  // namespace

std::vector<SemanticToken> SemanticTokens(const Analysis& analysis, Span span, size_t limit,
                                          const Interrupt& interrupt) {
  std::vector<SemanticToken> tokens;
  for (const Block* block : BlocksIn(analysis.document(), span)) {
    interrupt.Poll();
    if (block->role != BlockRole::kField) continue;
    const Tree tree = analysis.document().Parse(*block);
    Classifier classifier(analysis.model(), *block);
    for (uint32_t index = 1; index < tree.records.size(); ++index) {
      const std::optional<SemanticToken> token = classifier.Classify(Field(&tree, index));
      if (!token || token->span.empty() || token->span.end <= span.begin ||
          token->span.begin >= span.end ||
          tree.Text(token->span).find_first_of("\r\n") != std::string_view::npos) {
        continue;
      }
      if (tokens.size() == limit) return tokens;
      tokens.push_back(*token);
    }
  }
  return tokens;
}

}  // namespace graphdef
