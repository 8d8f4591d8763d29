#include "core/features/completion/op_snippets.h"

#include <algorithm>

#include "core/features/completion/draft_node.h"
#include "core/features/completion/offers.h"
#include "core/text/quote.h"

namespace graphdef::completion {
namespace {

// A snippet has at most this many inputs or attrs, because a function may declare any number.
constexpr int64_t kMaxSnippetFields = 32;

// Returns how many inputs a new node gets for a list argument whose length is set by `attr`.
int64_t InitialLength(const AttrDef* attr) {
  if (attr == nullptr) return 1;
  return std::clamp<int64_t>(attr->minimum.value_or(1), 1, kMaxSnippetFields);
}

class ValueWriter {
 public:
  ValueWriter(const OpDef& op, Snippet& snippet) : op_(op), snippet_(snippet) {}

  void Entry(const AttrDef& attr, DataType fed = DataType::kUnknown) {
    snippet_.Text("attr { key: " + StringLiteral(attr.name) + " ");
    Value(attr, fed);
    snippet_.Text(" }");
  }

  void Value(const AttrDef& attr, DataType fed) {
    snippet_.Text("value { ");
    if (!attr.is_list) {
      Element(attr, fed);
    } else if (attr.kind == AttrKind::kInt || attr.kind == AttrKind::kFloat) {
      snippet_.Text("list { ").Text(AttrKindField(attr.kind)).Text(": [").Stop().Text("] }");
    } else {
      snippet_.Text("list {");
      for (int64_t i = InitialLength(&attr); i > 0; --i) {
        snippet_.Text(" ");
        Element(attr, fed);
      }
      snippet_.Text(" }");
    }
    snippet_.Text(" }");
  }

 private:
  void Element(const AttrDef& attr, DataType fed) {
    switch (attr.kind) {
      case AttrKind::kString:
        snippet_.Text("s: \"").Choice(Strings(attr)).Text("\"");
        break;
      case AttrKind::kInt:
        snippet_.Text("i: ").Stop(std::to_string(InitialInt(attr)));
        break;
      case AttrKind::kFloat:
        snippet_.Text("f: ").Stop("0");
        break;
      case AttrKind::kBool:
        snippet_.Text("b: ").Choice({"true", "false"});
        break;
      case AttrKind::kType:
        snippet_.Text("type: ").Choice(Types(attr, fed));
        if (attr.name == "dtype" && attr.allowed.size == 0) dtype_stop_ = snippet_.last_stop();
        break;
      case AttrKind::kShape:
        snippet_.Text("shape { ").Stop("unknown_rank: true").Text(" }");
        break;
      case AttrKind::kTensor:
        snippet_.Text("tensor { dtype: ");
        dtype_stop_ != 0 ? snippet_.Mirror(dtype_stop_, "DT_FLOAT") : snippet_.Stop("DT_FLOAT");
        snippet_.Text(" tensor_shape {").Stop().Text("} ").Stop("float_val: 0").Text(" }");
        break;
      case AttrKind::kFunc:
        snippet_.Text("func { name: \"").Stop().Text("\" }");
        break;
      case AttrKind::kNone:
      case AttrKind::kPlaceholder:
        snippet_.Stop();
        break;
    }
  }

  int64_t InitialInt(const AttrDef& attr) const {
    if (std::ranges::count(op_.inputs, attr.name, &ArgDef::number_attr) > 0) {
      return InitialLength(&attr);
    }
    if (attr.default_value && !attr.default_value->ints().empty()) {
      return attr.default_value->ints().front();
    }
    return attr.minimum.value_or(0);
  }

  static std::vector<std::string> Strings(const AttrDef& attr) {
    std::vector<std::string> strings;
    for (const std::string_view allowed : attr.allowed.strings()) {
      strings.push_back(Escaped(allowed));
    }
    return strings;
  }

  static std::vector<std::string> Types(const AttrDef& attr, DataType fed) {
    const DataType likely = fed != DataType::kUnknown ? fed : DataType::kFloat;
    std::vector<std::string> names;
    for (const DataType type : attr.allowed.types()) {
      names.insert(type == likely ? names.begin() : names.end(), DataTypeName(type));
    }
    if (names.empty()) names.push_back(DataTypeName(likely));
    return names;
  }

  const OpDef& op_;
  Snippet& snippet_;
  int dtype_stop_ = 0;
};

}  // namespace

Snippet NodeBody(const OpDef& op, std::string_view separator) {
  Snippet snippet;
  for (const ArgDef& arg : op.inputs) {
    const AttrDef* length = LengthAttr(op, arg);
    for (int64_t i = DefaultLength(length).value_or(InitialLength(length));
         i > 0 && snippet.last_stop() < kMaxSnippetFields; --i) {
      snippet.Text(separator).Text("input: \"").Stop(Escaped(arg.name)).Text("\"");
    }
  }
  std::vector<const AttrDef*> required;
  for (const AttrDef& attr : op.attrs) {
    if (!attr.default_value && required.size() < kMaxSnippetFields) required.push_back(&attr);
  }
  std::ranges::sort(required, {}, &AttrDef::name);  // the order in which TensorFlow prints attrs
  ValueWriter writer(op, snippet);
  for (const AttrDef* attr : required) {
    snippet.Text(separator);
    writer.Entry(*attr);
  }
  return snippet;
}

Snippet AttrEntry(const OpDef& op, const AttrDef& attr, DataType fed) {
  Snippet snippet;
  ValueWriter(op, snippet).Entry(attr, fed);
  return snippet;
}

void AppendAttrValue(const OpDef& op, const AttrDef& attr, DataType fed, Snippet& snippet) {
  ValueWriter(op, snippet).Value(attr, fed);
}

}  // namespace graphdef::completion
