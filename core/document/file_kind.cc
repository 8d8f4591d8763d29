#include "core/document/file_kind.h"

#include <optional>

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

}  // namespace

KindGuess GuessKind(std::string_view text) {
  constexpr FileKind kKinds[] = {FileKind::kGraph, FileKind::kFunction, FileKind::kLibrary,
                                 FileKind::kMetaGraph, FileKind::kSavedModel};
  static const MessageInfo* const kRoots[] = {RootMessage(kKinds[0]), RootMessage(kKinds[1]),
                                              RootMessage(kKinds[2]), RootMessage(kKinds[3]),
                                              RootMessage(kKinds[4])};
  Lexer lexer(text);
  Token token = lexer.Next();
  const auto examined = [&] { return lexer.offset() + Lexer::kLookahead; };
  if (const std::optional<FileKind> kind = DeclaredKind(text.substr(0, token.span.begin))) {
    return {*kind, true, examined()};
  }
  if (token.kind == TokenKind::kEnd) return {FileKind::kGraph, false, examined()};
  int depth = 0;
  for (char previous = 0; token.kind != TokenKind::kEnd;
       previous = token.symbol, token = lexer.Next()) {
    if (token.symbol == '{' || token.symbol == '<' || token.symbol == '[') ++depth;
    if (depth > 0 && (token.symbol == '}' || token.symbol == '>' || token.symbol == ']')) --depth;
    if (depth > 0 || token.kind != TokenKind::kIdentifier || previous == ':') continue;
    for (size_t i = 0; i < std::size(kKinds); ++i) {
      if (kRoots[i]->Find(lexer.Text(token)) != nullptr) return {kKinds[i], false, examined()};
    }
  }
  return {FileKind::kForeign, false, examined()};
}

}  // namespace graphdef
