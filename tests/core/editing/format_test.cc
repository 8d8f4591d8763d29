#include "core/features/format.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <array>
#include <cctype>
#include <memory>
#include <random>
#include <utility>

#include "tests/support/descriptors.h"
#include "tests/support/fixture.h"

namespace graphdef {
namespace {

namespace pb = google::protobuf;

std::string Formatted(const std::string& text) {
  const Analysis analysis(text);
  return ApplyEdits(text, Format(analysis.document()).edits);
}

TEST(Format, LaysOutText) {
  const std::pair<const char*, const char*> cases[] = {
      {"", ""},
      {" \n\n", ""},
      {"# only a comment  ", "# only a comment\n"},
      // One line stays one line, and a message with a break in it is unfolded.
      {"node{name:'a'op :\"NoOp\"}node{ }", "node { name: 'a' op: \"NoOp\" }\nnode {}\n"},
      {"node\n{name:'a' attr{key:'k' value{i:- 0x1F}}\nop:'B'}",
       "node {\n  name: 'a'\n  attr { key: 'k' value { i: -0x1F } }\n  op: 'B'\n}\n"},
      {"node:<name:'a' , op:'B' ; > ,", "node: < name: 'a', op: 'B'; >,\n"},
      {"library{function{signature{name:'f'}}}",
       "library {\n  function {\n    signature { name: 'f' }\n  }\n}\n"},
      {"node:[{name:'a'},{name:'b'}]", "node: [\n  { name: 'a' },\n  { name: 'b' }\n]\n"},
      // Lists and strings keep the author's rows.
      {"dims:[ 1,2 , 3 ] none : [ ]", "dims: [1, 2, 3]\nnone: []\n"},
      {"m:[1,2,\n3,4]", "m: [\n  1, 2,\n  3, 4\n]\n"},
      {"s:\n'a''b'\n      'c'", "s:\n  'a' 'b'\n  'c'\n"},
      {"a{[ x.com / y.Z ]{b:1.50f}}", "a { [x.com/y.Z] { b: 1.50f } }\n"},
      // Comments and blank lines.
      {"\n\n#h\n\n\nnode {#o\n\n\tname:'a'#t \n\n\n#b\nop:'B'\n\n#e\n\n}\n\n\n#z\n\n",
       "#h\n\nnode {  #o\n  name: 'a'  #t\n\n  #b\n  op: 'B'\n\n  #e\n}\n\n#z\n"},
      {"a: # why\n1", "a:  # why\n  1\n"},
      // Line ends, and the byte order mark.
      {"node {name:'a' #c\r\nop:'B'}", "node {\r\n  name: 'a'  #c\r\n  op: 'B'\r\n}\r\n"},
      {"a:1\nb:2\r\nc:3\rd:4\n", "a: 1\nb: 2\r\nc: 3\rd: 4\n"},
      {"#a\rb:1\nc:2", "#a\rb:1\nc: 2\n"},
      {"\xEF\xBB\xBF node{}", "\xEF\xBB\xBFnode {}\n"},
      // Broken blocks.
      {"node{}\n  node{name:'a'\n   node{name:'b'}",
       "node {}\n  node{name:'a'\nnode { name: 'b' }\n"},
      {"node{}  node{nmae:'a'}  node{}", "node {}  node{nmae:'a'}  node {}\n"},
      {"node{}\n // c\nnode{}\nnode{}", "node {}\n // c\nnode{}\nnode {}\n"},
      {"node{name:\"a}\nnode{}}\nnode{}", "node{name:\"a}\nnode {}}\nnode {}\n"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(Formatted(text), expected) << text;
    EXPECT_EQ(Formatted(expected), expected);
  }
}

TEST(Format, RangeTakesInWholeNodesAndNoOthers) {
  const std::string text = "library{\nfunction{\nnode_def{}\nnode_def{\nname:'b'}\nnode_def{}}}";
  const Analysis analysis(text);
  const auto at = static_cast<Offset>(text.find("'b'"));
  EXPECT_EQ(
      ApplyEdits(text, Format(analysis.document(), {at, at + 1}).edits),
      "library{\nfunction{\nnode_def{}\n    node_def {\n      name: 'b'\n    }\nnode_def{}}}");
}

// Writes random messages of the real schema in every spelling that protobuf takes.
class Scribbler {
 public:
  explicit Scribbler(unsigned seed) : random_(seed) {}

  std::string Write(const pb::Descriptor& message) {
    Fields(message, 0);
    Gap();
    return text_;
  }

 private:
  bool OneIn(unsigned n) { return random_() % n == 0; }
  const char* Pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  void Gap() {
    while (OneIn(3)) text_ += on_one_line_ ? " " : Pick({" ", "\t", "\n", "\r\n", "\n\n\n", "\r"});
    if (on_one_line_ || !OneIn(20)) return;
    text_ += "# <" + std::to_string(comments_++) + "> \" } é " + Pick({"\n", "\r\n"});
  }

  void Put(std::string_view token) {
    Gap();
    const auto is_word = [](char c) { return std::isalnum(c & 0xff) != 0 || c == '_' || c == '.'; };
    if (!text_.empty() && is_word(text_.back()) && is_word(token.front())) text_ += ' ';
    text_ += token;
  }

  void Fields(const pb::Descriptor& message, unsigned depth) {
    bool has_oneof = false;
    for (int i = 0; i < message.field_count(); ++i) {
      const pb::FieldDescriptor& field = *message.field(i);
      const bool is_key = message.options().map_entry() && i == 0;
      if (depth > 7 || (!is_key && random_() % 16 < 3 + depth) || field.options().deprecated())
        continue;
      if (field.message_type() != nullptr && field.message_type()->name() == "Any") continue;
      if (field.containing_oneof() != nullptr && (!OneIn(3) || std::exchange(has_oneof, true))) {
        continue;
      }
      Put(field.name());
      if (field.message_type() == nullptr || OneIn(3)) Put(":");
      if (field.is_repeated() && OneIn(3)) {
        Put("[");
        for (unsigned left = random_() % 3; left > 0; --left) {
          Value(field, depth);
          if (left > 1) Put(",");
        }
        Put("]");
      } else {
        Value(field, depth);
      }
      if (OneIn(6)) Put(Pick({",", ";"}));
    }
  }

  void Value(const pb::FieldDescriptor& field, unsigned depth) {
    switch (field.cpp_type()) {
      case pb::FieldDescriptor::CPPTYPE_MESSAGE: {
        const bool angled = OneIn(5);
        const bool was_on_one_line = on_one_line_;
        on_one_line_ |= OneIn(4);
        Put(angled ? "<" : "{");
        Fields(*field.message_type(), depth + 1);
        Put(angled ? ">" : "}");
        on_one_line_ = was_on_one_line;
        return;
      }
      case pb::FieldDescriptor::CPPTYPE_STRING:
        do {
          Put(Pick({"\"a  b\"", "'# {'", R"("\x41\101\"")", "\"\"", "'é\t]'"}));
        } while (OneIn(4));
        return;
      case pb::FieldDescriptor::CPPTYPE_BOOL:
        return Put(Pick({"true", "f", "1"}));
      case pb::FieldDescriptor::CPPTYPE_ENUM:
        return Put(field.enum_type()->value(random_() % field.enum_type()->value_count())->name());
      case pb::FieldDescriptor::CPPTYPE_FLOAT:
      case pb::FieldDescriptor::CPPTYPE_DOUBLE:
        if (OneIn(2)) Put("-");
        return Put(Pick({"1.50", ".5", "5.", "1e+3", "2f", "inf"}));
      case pb::FieldDescriptor::CPPTYPE_INT32:
      case pb::FieldDescriptor::CPPTYPE_INT64:
        if (OneIn(2)) Put("-");
        [[fallthrough]];
      default:
        return Put(Pick({"7", "0x1F", "017"}));
    }
  }

  std::mt19937 random_;
  std::string text_;
  bool on_one_line_ = false;
  int comments_ = 0;
};

// What protobuf prints for the message that it reads from `text`.
std::string Reprinted(const pb::Descriptor& type, const std::string& text) {
  static pb::DynamicMessageFactory factory;
  const std::unique_ptr<pb::Message> message(factory.GetPrototype(&type)->New());
  EXPECT_TRUE(pb::TextFormat::ParseFromString(text, message.get())) << text;
  std::string printed;
  EXPECT_TRUE(pb::TextFormat::PrintToString(*message, &printed));
  return printed;
}

std::string WithoutSpace(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  return text;
}

const pb::Descriptor& RootType(unsigned seed) {
  // The last is foreign to graphdef-ls.
  constexpr std::array kRoots = {"GraphDef", "SavedModel", "FunctionDef", "AttrValue"};
  return *TensorFlowDescriptors().FindMessageTypeByName(std::string("tensorflow.") +
                                                        kRoots[seed % kRoots.size()]);
}

TEST(Format, KeepsTheMessageAndIsIdempotent) {
  int changed = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    const pb::Descriptor& type = RootType(seed);
    const std::string text = Scribbler(seed).Write(type);
    const Analysis analysis(text);
    const Formatting formatting = Format(analysis.document());
    ASSERT_TRUE(formatting.skipped.empty()) << formatting.skipped.front().message << "\n" << text;
    const std::string formatted = ApplyEdits(text, formatting.edits);
    const std::string printed = Reprinted(type, text);
    ASSERT_EQ(Reprinted(type, formatted), printed);
    ASSERT_EQ(WithoutSpace(formatted), WithoutSpace(text));
    ASSERT_EQ(Formatted(formatted), formatted);
    ASSERT_EQ(Formatted(printed), printed);
    changed += formatted != text;

    const auto begin = static_cast<Offset>(seed * 7919 % (text.size() + 1));
    const Span span{begin, std::min<Offset>(begin + 40, text.size())};
    ASSERT_EQ(Reprinted(type, ApplyEdits(text, Format(analysis.document(), span).edits)), printed);
  }
  EXPECT_GT(changed, 500);
}

TEST(Format, LosesNothingOfDamagedText) {
  int broken = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    std::string text = Scribbler(seed).Write(RootType(seed));
    std::mt19937 random(seed);
    constexpr std::string_view kTypos = "{}[]<>\"':,-/x\n";
    text.replace(random() % (text.size() + 1), random() % 3, 1, kTypos[random() % kTypos.size()]);
    const Analysis analysis(text);
    const Formatting formatting = Format(analysis.document());
    const std::string formatted = ApplyEdits(text, formatting.edits);
    ASSERT_EQ(WithoutSpace(formatted), WithoutSpace(text));
    ASSERT_EQ(Formatted(formatted), formatted) << text;
    for (const Block* block : analysis.document().blocks()) {
      if (!block->damaged) continue;
      ASSERT_NE(formatted.find(analysis.document().TextOf(*block)), std::string::npos);
    }
    broken += !formatting.skipped.empty();
  }
  EXPECT_GT(broken, 300);
}

}  // namespace
}  // namespace graphdef
