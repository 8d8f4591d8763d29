#include "core/document/file_kind.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/syntax/characters.h"
#include "core/syntax/lexer.h"

namespace graphdef {
namespace {

// Reads the kind from a `# proto-message:` header. `comments` is the text before the first token.
std::optional<FileKind> DeclaredKind(std::string_view comments) {
  constexpr std::string_view kKey = "proto-message:";
  const size_t key = comments.find(kKey);
  if (key == std::string_view::npos) return std::nullopt;
  const size_t hash = comments.substr(0, key).find_last_not_of(" \t");
  const size_t begin = comments.find_first_not_of(" \t.", key + kKey.size());
  if (hash == std::string_view::npos || comments[hash] != '#' || begin == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view name =
      comments.substr(begin, comments.find_first_of(" \t\r\n", begin) - begin);
  if (name.empty()) return std::nullopt;
  return KindFromName(name).value_or(FileKind::kForeign);
}

constexpr FileKind kKinds[] = {FileKind::kGraph, FileKind::kFunction, FileKind::kLibrary,
                               FileKind::kMetaGraph, FileKind::kSavedModel};

// Lists the names of a text's top-level fields.
class TopLevelFields {
 public:
  explicit TopLevelFields(std::string_view text) : lexer_(text) {}

  // Returns the next field's name, or "" at the end of the text.
  std::string_view Next() {
    for (Token token = lexer_.Next(); token.kind != TokenKind::kEnd; token = lexer_.Next()) {
      const char previous = std::exchange(previous_, token.symbol);
      if (IsOpeningBracket(token.symbol)) ++depth_;
      if (depth_ > 0 && IsClosingBracket(token.symbol)) --depth_;
      if (depth_ == 0 && token.kind == TokenKind::kIdentifier && previous != ':' &&
          previous != '-') {
        return lexer_.Text(token);
      }
    }
    return "";
  }

  // Returns whether the value of the field that Next just returned starts as a value of `field`
  // would: an integer, or a message that does not start with an unknown field.
  bool ValueFits(const FieldInfo& field) {
    Lexer ahead = lexer_;
    Token token = ahead.Next();
    if (token.symbol == ':') token = ahead.Next();
    bool fits = token.kind == TokenKind::kInteger;
    if (field.message != nullptr) {
      if (token.symbol == '[') token = ahead.Next();
      const Token first = ahead.Next();
      fits = IsOpeningBracket(token.symbol) && (first.kind != TokenKind::kIdentifier ||
                                                field.message->Find(ahead.Text(first)) != nullptr);
    }
    furthest_ = ahead.offset();
    return fits;
  }

  Offset examined() const { return std::max(furthest_, lexer_.offset()) + Lexer::kLookahead; }

 private:
  Lexer lexer_;
  int depth_ = 0;
  char previous_ = 0;
  Offset furthest_ = 0;
};

// Returns the root message that has a field called `name`, and that field. The field is null if no
// root message has it.
std::pair<FileKind, const FieldInfo*> RootField(std::string_view name) {
  static const MessageInfo* const kRoots[] = {RootMessage(kKinds[0]), RootMessage(kKinds[1]),
                                              RootMessage(kKinds[2]), RootMessage(kKinds[3]),
                                              RootMessage(kKinds[4])};
  for (size_t i = 0; i < std::size(kKinds); ++i) {
    if (const FieldInfo* field = kRoots[i]->Find(name)) return {kKinds[i], field};
  }
  return {FileKind::kForeign, nullptr};
}

}  // namespace

KindGuess GuessKind(std::string_view text) {
  Lexer lexer(text);
  const Token first = lexer.Next();
  const Offset examined = lexer.offset() + Lexer::kLookahead;
  if (const std::optional<FileKind> kind = DeclaredKind(text.substr(0, first.span.begin))) {
    return {*kind, true, examined};
  }
  if (first.kind == TokenKind::kEnd) return {FileKind::kGraph, false, examined};
  return GuessKindFromFields(text);
}

KindGuess GuessKindFromFields(std::string_view text) {
  TopLevelFields fields(text);
  FileKind fallback = FileKind::kForeign;
  bool has_other_fields = false;
  for (std::string_view name = fields.Next(); !name.empty(); name = fields.Next()) {
    const auto [kind, field] = RootField(name);
    // NodeDef and OpDef have an `attr` too, and any kind of file may have a `version`.
    const bool is_common_name = name == "attr" || name == "version";
    const bool needs_proof = has_other_fields || name == "version";
    if (field == nullptr || (needs_proof && !fields.ValueFits(*field))) {
      has_other_fields = true;
    } else if (is_common_name) {
      fallback = kind;
    } else {
      return {kind, false, fields.examined()};
    }
  }
  return {has_other_fields ? FileKind::kForeign : fallback, false, fields.examined()};
}

std::string_view DescribeForeignText(std::string_view text) {
  struct Known {
    std::string_view description;
    std::vector<std::string_view> fields;  // Top-level fields that such a file always has.
  };
  static const Known kKnown[] = {
      {"a single NodeDef", {"name", "op"}},
      {"an OpDef", {"name", "input_arg"}},
      {"an OpDef", {"name", "output_arg"}},
      {"a list of op definitions", {"op"}},
      {"a TensorProto", {"dtype", "tensor_shape"}},
      {"a checkpoint's state file", {"model_checkpoint_path"}},
      {"a training config of the Object Detection API", {"model", "train_config"}},
      {"a label map", {"item"}},
      {"a tfcompile config", {"fetch"}},
      {"a Triton model config", {"platform"}},
      {"a Triton model config", {"max_batch_size"}},
      {"a Caffe network", {"layer"}},
      {"an ONNX model", {"ir_version"}},
  };
  std::set<std::string_view> names;
  TopLevelFields fields(text);
  for (std::string_view name = fields.Next(); !name.empty(); name = fields.Next())
    names.insert(name);
  for (const Known& known : kKnown) {
    if (std::ranges::all_of(known.fields, [&](auto name) { return names.contains(name); })) {
      return known.description;
    }
  }
  return "";
}

}  // namespace graphdef
