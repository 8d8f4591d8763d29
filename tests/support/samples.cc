#include "tests/support/samples.h"

#include "core/syntax/lexer.h"
#include "tests/support/fixture.h"

namespace graphdef::testing {
namespace {

constexpr std::string_view kNodes = R"(
node { name: "x" op: "Placeholder" @dtype=DT_FLOAT @shape={ shape { dim { size: -1 } dim { size: 2 } } } }
# a comment é 😀
node {
  name: "w"
  op: "VariableV2"
  device: "/cpu:0"
  @dtype=DT_FLOAT
  @shape={ shape { dim { size: 2 } dim { size: 2 } } }
}
node { name: "c" op: "Const" @dtype=DT_INT32
  @value={ tensor { dtype: DT_INT32 tensor_shape { dim { size: 1 } } tensor_content: "\377\377\377\377" } } }
node { name: "set" op: "Assign" input: "w" input: "w" @T=DT_FLOAT @_class=["loc:@w"] }
node { name: "y" op: "MatMul" input: ["x", 'w:0'] input: "^set" device: "/cpu:1" @T=DT_FLOAT }
node { name: "flat" op: "Reshape" input: "y" input: "c" @T=DT_FLOAT }  # graphdef-ls: ignore[cycle]
node { name: "enter" op: "Enter" input: "flat" @T=DT_FLOAT @frame_name="loop" }
node { name: "merge" op: "Merge" input: "enter" input: "next" @T=DT_FLOAT @N=2 }
node { name: "next" op: "NextIteration" input: "merge" @T=DT_FLOAT }
node < name: "call" op: "Twice" input: "x" @T=DT_FLOAT >;
)";

constexpr std::string_view kTwice = R"(
  signature {
    name: "Twice"
    input_arg { name: "a" type_attr: "T" }
    output_arg { name: "b" type_attr: "T" }
    attr { name: "T" type: "type" }
  }
  node_def { name: "sum" op: "AddV2" input: "a" input: "a" @T=$T }
  node_def { name: "root" op: "Sqrt" input: "sum:z:0" @T=$T }
  ret { key: "b" value: "root:y:0" }
)";

constexpr std::string_view kOuter = R"(
  signature { name: "Outer" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT } }
  node_def: [{ name: "inner" op: "PartitionedCall" input: "a" @Tin=[DT_FLOAT] @Tout=[DT_FLOAT]
               @f={ func { name: "Twice" attr { key: "T" value { type: DT_FLOAT } } } } },
             { name: "done" op: "NoOp" input: "^inner" }]
  ret { key: "b" value: "inner:output:0" }
)";

constexpr std::string_view kMetaGraphTail = R"(
collection_def { key: "train_op" value { node_list { value: "set" } } }
signature_def { key: "serve" value {
  inputs { key: "in" value { name: "x:0" } } outputs { key: "out" value { name: "y:0" } } } }
object_graph_def {
  nodes { children { node_id: 1 local_name: "layer" } dependencies { node_id: 1 } }
  nodes { }
}
)";

constexpr std::string_view kLiterals = R"(version: 0 version: 0x1F,
node: { name: "" name: 'a' "b" # between
  "\x41\101\u00e9\n" op: "Const"; @dtype=DT_FLOAT
  attr: [{ key: "_f" value: { list { f: [1, -.5, 5., 1e+3f, inf, -NaN] i: [] } } }, < key: "_b" value { b: t } >]
  attr { value { list { i: [017, - 9223372036854775808] } } key: "_i" }
  @value={ tensor { dtype: 1 float_val: 0 } }
  experimental_type { type_id: TFT_PRODUCT args { s: "" } } }
debug_info { files: "a.py" frames_by_id { key: 18446744073709551615 value { line: 0 } } }
versions { producer: 27 bad_consumers: [1, 2] }
)";

constexpr std::string_view kAny = R"(meta_info_def {
  any_info { [type.googleapis.com/tensorflow.VersionDef] { producer: 1 } }
  stripped_default_attrs: True
})";

// clang-format off
constexpr std::string_view kPieces[] = {
    "{", "}", "}", "<", ">", "[", "]", ":", ",", ";", "\"", "'", "\\", "#", "-", ".", "\n", "\r\n", "\r", " ",
    "0", "1", "9", "x", "e", "f", "_", "^", "é", "😀", "node", "node {", "node_def", "attr", "input: \"x\"",
    "input: \"^y\"", "name: \"w\"", "function {", "library {", "DT_INT32", "true", "1e999", "0x", "08",
    "4294967296", "\"\"", "\\400", "\\u12", "\\U0011", "//", "\xC2\xA0", "“", "op: \"Flatten\"",
    "device: \"/gpu:0\"", "# graphdef-ls: ignore\n", "versions { producer: 9 }", "calculator: \"C\""};
// clang-format on

}  // namespace

std::vector<std::string> Samples() {
  const std::string twice(kTwice);
  const std::string library = "function {" + twice + "}\nfunction {" + std::string(kOuter) + "}\n";
  const std::string graph =
      std::string(kNodes) + "library {\n" + library + "}\nversions { producer: 27 }\n";
  const std::string meta_graph = "graph_def {" + graph + "}" + std::string(kMetaGraphTail);
  std::vector<std::string> samples = {
      graph,
      twice,
      library,
      meta_graph,
      "saved_model_schema_version: 1\nmeta_graphs {\n" + meta_graph + "}\n",
      "meta_graphs: [{ graph_def { node { name: \"a\" op: \"NoOp\" } } }, { }]",
      std::string(kLiterals),
      std::string(kAny)};
  for (std::string& sample : samples) sample = Expand(sample);
  return samples;
}

TextEdit RandomEdit(const std::string& text, std::mt19937& random) {
  const auto below = [&](size_t limit) { return static_cast<Offset>(random() % limit); };
  std::vector<Token> tokens;
  Lexer lexer(text);
  do {
    tokens.push_back(lexer.Next());
  } while (tokens.back().kind != TokenKind::kEnd);
  const auto any_token = [&] { return tokens[below(tokens.size())]; };
  const auto any_line = [&] {
    const Offset begin = text.rfind('\n', below(text.size() + 1)) + 1;
    return Span{begin, static_cast<Offset>(std::min(text.find('\n', begin), text.size()))};
  };
  const auto text_of = [&](Span span) { return text.substr(span.begin, span.size()); };
  const std::string piece(kPieces[below(std::size(kPieces))]);
  const Token token = any_token();
  const Offset at = below(text.size() + 1);
  switch (below(9)) {
    case 0:
      return {{at, at}, piece};
    case 1:
      return {{at, std::min<Offset>(at + 1 + below(3), text.size())}, ""};
    case 2:
      return {token.span, below(2) == 0 ? piece : ""};
    case 3:
      return {{token.span.begin, token.span.begin}, piece + ' '};
    case 4:
      return {any_line(), ""};
    case 5: {
      const Offset line = any_line().begin;
      return {{line, line}, text_of(any_line()) + '\n'};
    }
    default: {
      // Replacing one string with another keeps the syntax valid, so the edit exercises the rules.
      std::erase_if(tokens, [](const Token& other) { return other.kind != TokenKind::kString; });
      if (tokens.empty()) return {{at, at}, piece};
      const Span replaced = any_token().span;
      return {replaced, text_of(any_token().span)};
    }
  }
}

}  // namespace graphdef::testing
