#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/query/search.h"
#include "core/support/input_error.h"
#include "tests/support/fixture.h"

namespace graphdef {
namespace {

constexpr std::string_view kGraph = R"(
node { name: "x" op: "Placeholder" @dtype=DT_FLOAT
       @shape={ shape { dim { size: -1 } dim { size: 3 } } } }
node { name: "w" op: "Const" device: "/device:GPU:0" @dtype=DT_FLOAT
       @value={ tensor { dtype: DT_FLOAT } } }
node { name: "axis" op: "Const" @dtype=DT_INT32 @value={ tensor { dtype: DT_INT32 int_val: 1 } } }
node { name: "a/conv" op: "Conv2D" input: ["x", "w"] @T=DT_FLOAT @padding="SAME"
       @strides=[1,2,2,1] }
node { name: "a/bias" op: "BiasAdd" input: ["a/conv", "w"] @T=DT_FLOAT }
node { name: "a/relu" op: "Relu" input: "a/bias" @T=DT_FLOAT }
node { name: "leaky" op: "LeakyRelu" input: ["a/bias", "^axis"] @T=DT_FLOAT @alpha={ f: 0.1 } }
node { name: "split" op: "Split" input: ["axis", "a/relu"] @T=DT_FLOAT @num_split=2 }
node { name: "square" op: "Mul" input: ["x", "x"] @T=DT_FLOAT @_class={ list { s: "loc:@w" } } }
node { name: "product" op: "Mul" input: ["split:1", "x"] @T=DT_FLOAT }
node { name: "sum" op: "AddN" input: ["split", "w", "square"] @T=DT_FLOAT @N=3 }
node { name: "all" op: "NoOp" input: ["^sum", "^leaky"] }
library { function {
  signature { name: "f" input_arg { name: "in" type: DT_FLOAT } }
  node_def { name: "parts" op: "Unpack" input: "in" @T=DT_FLOAT @num=2 }
  node_def { name: "packed" op: "Pack" input: "parts:output" @T=DT_FLOAT @N=2 }
} }
)";

// `node{label=name}` for each match.
std::string Matches(const Model& model, std::string_view text) {
  const Pattern pattern(text);
  std::string found;
  for (const Match& match : Search(pattern, model).matches) {
    found.append(found.empty() ? "" : " ").append(match.node->name());
    for (const Capture& capture : match.captures) {
      found += fmt::format("{{{}={}}}", capture.label, capture.name);
    }
  }
  return found;
}

TEST(Query, FindsWhatThePatternDescribes) {
  const Analysis analysis(testing::Expand(kGraph));
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"Relu(BiasAdd(Conv2D, _))", "a/relu"},
      {" Relu\n(\tBiasAdd ( Conv2D , _ , ) ) ", "a/relu"},
      {"Relu(BiasAdd(_, Conv2D))", ""},
      {"BiasAdd(Conv2D)", ""},
      {"Add", ""},
      {"Relu|LeakyRelu(BiasAdd)", "a/relu leaky"},
      {"Relu or Mul(Split, _)", "a/relu product"},
      {"(Relu or Mul)(Split, _)", "product"},
      {"Mul(!Split, _)", "square"},
      {"Mul(!Placeholder[dtype=DT_INT32], _)", "square product"},
      {"_()", "x w axis all"},
      // Lists.
      {"_(..., Const)", "a/conv a/bias"},
      {"_(..., Const, ...)", "a/conv a/bias split sum"},
      {"_(..., Split, ..., Mul)", "sum"},
      {"_(..., Mul, ..., Split, ...)", ""},
      {"_(Split:1, ...)", "product"},
      {"_(Split:0, ...)", "sum"},
      {"_^(Const)", "leaky"},
      {"NoOp^(AddN, LeakyRelu)", "all"},
      {"NoOp^(LeakyRelu, AddN)", ""},
      {"Relu|LeakyRelu^()", "a/relu"},
      {"_->(Relu, LeakyRelu)", "a/bias"},
      {"Split->0(AddN)->1(Mul)", "split"},
      {"Split->1(AddN)", ""},
      {"AddN|Mul->()", "product sum"},
      // Conditions.
      {R"(_[name~"^a/(conv|relu)$"])", "a/conv a/relu"},
      {"_[op~'Relu', name!~'/']", "leaky"},
      {"_[name=x]", "x"},
      {"_[device]", "w"},
      {"Const[device!~'GPU']", "axis"},
      {"_[padding=SAME, strides=[1, 2, 2, 1]]", "a/conv"},
      {"_[strides=[1, 2]]", ""},
      {"_[data_format='NHWC']", "a/conv a/bias"},
      {"_[data_format]", ""},
      {"_[use_cudnn_on_gpu=true, explicit_paddings=[]]", "a/conv"},
      {"Const[dtype!=DT_FLOAT]", "axis"},
      {"_[dtype~'INT']", "axis"},
      {"_[N>2]", "sum"},
      {"_[N<=2]", "packed"},
      {"_[alpha=0.1, alpha<1]", "leaky"},
      {"_[shape=[?, 3]]", "x"},
      {"Const[value=1]", "axis"},
      {"Const[value=0]", "w"},
      {"Const[dtype=int32]", "axis"},
      {"_[_class=['loc:@w']]", "square"},
      {"Mul[!_class]", "product"},
      // Captures.
      {"Relu(BiasAdd(c@Conv2D, b@_))", "a/relu{c=a/conv}{b=w}"},
      {"Mul(v@_, v@_)", "square{v=x}"},
      {"BiasAdd(_(..., v@_, ...), v@_)", "a/bias{v=w}"},
      {"BiasAdd(Conv2D(v@_, _) or Conv2D(_, v@_), v@_)", "a/bias{v=w}"},
      {"Mul(v@!Split, v@_)", "square{v=x}"},
      // In a function, an input may be an argument or several tensors.
      {"Unpack(a@_)", "parts{a=in}"},
      {"Unpack(_())", ""},
      {"Pack(Unpack:0, Unpack:1)", "packed"},
      {"Unpack->1(Pack)", "parts"},
  };
  for (const auto& [pattern, expected] : cases) {
    EXPECT_EQ(Matches(analysis.model(), pattern), expected) << pattern;
  }
}

TEST(Query, PointsIntoABadPattern) {
  const std::vector<std::pair<std::string, std::string_view>> cases = {
      {"", "«»: expected an op name or `_`"},
      {"Relu(BiasAdd(Conv2D, _)", "Relu(BiasAdd(Conv2D, _)«»: expected `,` or `)`"},
      {"Relu(a b)", "Relu(a «b»: expected `,` or `)`"},
      {"Relu)", "Relu«)»: expected the end of the pattern"},
      {"Add|", "Add|«»: expected an op name"},
      {"A(_)|B", "A(_)«|»: `|` joins op names; join whole patterns with `or`"},
      {"A:1", "A«:»: an output index can only follow a data input"},
      {"A(B:99999999999)", "A(B:«99999999999»: this output index is too large"},
      {"_[name~'(']", "_[name~«'('»: bad regex: missing ): ("},
      {"_[name='a]", "_[name=«'»: this string is not closed"},
      {"_[name=a/b]", "_[name=a«/»: put a value with this character in quotes"},
      {"_[N>two]", "_[N>«two»: expected a number"},
      {"_[name<3]", "_[«name<»: `name` is text; test it with `=` or `~`"},
      {"!A(x@_)", "!A(«x@»: nothing can be captured inside `!`"},
      {"A(é)", "A(«é»: expected an op name or `_`"},
  };
  for (const auto& [text, expected] : cases) {
    try {
      Pattern{text};
      ADD_FAILURE() << "accepted: " << text;
    } catch (const PatternError& error) {
      EXPECT_EQ(fmt::format("{}«{}»: {}", text.substr(0, error.span.begin),
                            text.substr(error.span.begin, error.span.size()), error.reason),
                expected);
    }
  }
  EXPECT_STREQ(PatternError("é\tbad", {3, 6}, "why").what(), "bad pattern: why\n  é bad\n    ^^^");
  EXPECT_THROW(Pattern{std::string(100'000, '(')}, PatternError);
}

TEST(Query, WarnsOfAnOpThatNothingHas) {
  const Analysis analysis(R"(node { name: "a" op: "Custom" })");
  EXPECT_EQ(SearchWarnings(Pattern("Custom(BiasAd, Relu)"), analysis.model()),
            std::vector<std::string>{R"(no op is named "BiasAd"; did you mean "BiasAdd"?)"});
}

TEST(Query, ComparesFloatTensors) {
  const Analysis analysis(testing::Expand(R"(
node { name: "tenth" op: "Const" @value={ tensor { dtype: DT_FLOAT float_val: 0.1 } } }
node { name: "filled" op: "Const"
       @value={ tensor { dtype: DT_DOUBLE tensor_shape { dim { size: 2 } } double_val: 1 } } }
node { name: "packed" op: "Const" @value={ tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } }
       tensor_content: "\000\000\200?\000\000\000@" } } })"));
  EXPECT_EQ(Matches(analysis.model(), "_[value=0.1]"), "tenth");
  EXPECT_EQ(Matches(analysis.model(), "_[value=[1, 1]]"), "filled");
  EXPECT_EQ(Matches(analysis.model(), "_[value=[1, 2]]"), "packed");
  EXPECT_EQ(Matches(analysis.model(), "_[value=1]"), "");
}

TEST(Query, BoundsItsWorkAroundAHub) {
  std::string text = R"(node { name: "hub" op: "Placeholder" })";
  for (int i = 0; i < 500; ++i) {
    text += fmt::format(R"(node {{ name: "n{}" op: "Neg" input: "hub" }})", i);
  }
  const Analysis analysis(text);
  const auto search = [&](std::string_view pattern) {
    return Search(Pattern(pattern), analysis.model(), /*limit=*/10);
  };
  // Plain backtracking would try 500 to the power of five ways.
  const SearchResult plain = search("_(_->(..., _(_->(..., _, ..., _, ..., _, ..., Abs)), ...))");
  EXPECT_TRUE(plain.matches.empty());
  EXPECT_FALSE(plain.gave_up);
  EXPECT_TRUE(search("_->(..., a@_, ..., b@_, ..., c@_, ..., a@_, ...)").gave_up);
  EXPECT_THROW(MatchingNodes(Pattern("_->(..., a@_, ..., b@_, ..., c@_, ..., a@_, ...)"),
                             analysis.model().main_graph()->scope),
               InputError);
  EXPECT_EQ(search("Neg(_->(..., Neg))").omitted, 490);
}

}  // namespace
}  // namespace graphdef
