#include "core/inspect/error_log.h"

#include <re2/re2.h>

#include <array>
#include <string>

#include "core/text/split.h"

namespace graphdef {
namespace {

struct Form {
  LogMention::Kind kind;
  std::string_view regex;  // has one capture group, which may hold a list with commas
};

// NAME matches one character of a node name, and TENSOR a name with an optional index. A KEY may
// hold almost anything. QUOTE allows backslashes, because a log may hold a message's repr or its
// JSON.
constexpr auto kForms = std::to_array<Form>({
    {LogMention::kFunction, R"(\{\{function_node ([^\s{}]+)\}\})"},
    {LogMention::kOp, R"(\[Op:([^\s\]]+)\])"},
    {LogMention::kNode, R"(\{\{(?:colocation_)?node ([^\s{}]+)\}\})"},
    {LogMention::kNode, R"(\[\[(?:Node:|node) (NAME+))"},
    // The name may not start with a digit, so that the `[[1]]` of a printed matrix does not match.
    {LogMention::kNode, R"(\[\[([A-Za-z_]NAME*)\]\])"},
    {LogMention::kNode, R"(\b(?:[Nn]ode:?|Caused by op|trace for) u?\\?['"](NAME+)\\?['"])"},
    {LogMention::kNode, R"(\bnode (NAME+) (?:\(?defined at|was passed))"},
    {LogMention::kNode, R"(\bfrom (NAME+):\d+ incompatible)"},
    {LogMention::kNode, R"(\bfor \\?'(NAME+)\\?' \(op:)"},
    {LogMention::kNode, R"(\bCannot assign a device for operation QUOTE?(NAME+))"},

    {LogMention::kTensor, R"(\bof shape \([^)]*\) for Tensor u?QUOTE?(TENSOR))"},
    {LogMention::kTensor, R"(\bfor placeholder tensor QUOTE(TENSOR)QUOTE)"},
    {LogMention::kTensor, R"(\b(?:The name|Name) u?QUOTE(TENSOR)QUOTE (?:refers|appears|looks))"},
    {LogMention::kTensor, R"(\bRequested return (?:tensor|node) QUOTE(TENSOR)QUOTE)"},
    {LogMention::kTensor, R"(\bnot found in graph_def: \[([^\]]+)\])"},
    {LogMention::kTensor, R"(\bTensor (TENSOR), specified in either feed_devices)"},
    {LogMention::kTensor, R"(\bSome target nodes not found: (TENSOR))"},
    {LogMention::kTensor,
     R"(\b(?:FetchOutputs node|FeedInputs: unable to find feed output) (TENSOR))"},
    {LogMention::kTensor, R"(\bAssertionError: (TENSOR) is not in graph)"},

    {LogMention::kOpType, R"(\bOp type not registered QUOTE(NAME+)QUOTE)"},
    {LogMention::kOpType, R"(\bNo op named (NAME+) in defined operations)"},
    {LogMention::kOpType, R"(\bOp (NAME+) is not available in GraphDef version)"},

    {LogMention::kVariable, R"(\bAttempting to use uninitialized value (NAME*\w))"},
    {LogMention::kVariable, R"(\b(?:reading resource|Could not find) variable (NAME*\w))"},
    {LogMention::kVariable, R"(\bShape of variable (TENSOR) \()"},
    {LogMention::kVariable, R"(\brestore variable with shape \([^)]*\) and name (NAME*\w))"},
    {LogMention::kVariable, R"(\bunmatched objects: \[<tf\.Variable QUOTE(TENSOR)QUOTE)"},
    {LogMention::kVariable, R"(\bin the Python program: \[<tf\.Variable QUOTE(TENSOR)QUOTE)"},

    {LogMention::kCheckpointKey, R"(\bKey (KEY) not found in checkpoint)"},
    {LogMention::kCheckpointKey, R"(\btensor_name = (KEY); )"},
    {LogMention::kCheckpointKey, R"(\bTensor name QUOTE(KEY)QUOTE not found in checkpoint)"},
    {LogMention::kCheckpointKey, R"(\bTensor (KEY) is not found in \S+ checkpoint)"},

    {LogMention::kSignature, R"(\bServing signature (?:name:|key) QUOTE(KEY)QUOTE not found)"},
    {LogMention::kSignatureInput, R"(\binput tensor alias not found in signature: (TENSOR))"},
    {LogMention::kSignatureInput, R"(\bdoes not have named input: (TENSOR))"},
    {LogMention::kSignatureInput, R"(\b(?:Sen[dt] extra|Missing but required): \{([^{}]+)\})"},
    {LogMention::kSignatureInput, R"(\) missing required arguments: (\w+(?:, \w+)*))"},
    {LogMention::kSignatureOutput, R"(\boutput tensor alias not found in signature: (TENSOR))"},
});

std::string AnyForm() {
  std::string regex;
  for (const Form& form : kForms) regex.append(regex.empty() ? "" : "|").append(form.regex);
  RE2::GlobalReplace(&regex, "TENSOR", R"(NAME*\\w(?::\\d+)?)");
  RE2::GlobalReplace(&regex, "KEY", R"([^\\s'";\\\\]+)");
  RE2::GlobalReplace(&regex, "QUOTE", R"((?:\\\\*['"]))");
  RE2::GlobalReplace(&regex, "NAME", "[A-Za-z0-9_./>-]");
  return regex;
}

}  // namespace

std::string PlainLog(std::string_view log) {
  struct Replacement {
    RE2 pattern;
    const char* text;
  };
  // The patterns match bytes: UTF-8 first, then the escapes of HTML, JSON and Python.
  static const Replacement kReplacements[] = {
      // Colours, zero-width characters and soft hyphens.
      {{R"((?:\x1b|\\u001[bB]|\\x1b)\[[0-9;]*m|\xe2\x80[\x8b-\x8f]|\xe2\x81\xa0|\xef\xbb\xbf|\xc2\xad)",
        RE2::Latin1},
       ""},
      {{R"(\xe2\x80[\x98\x99]|&(?:apos|#0?39|#x27);|\\u0027)", RE2::Latin1}, "'"},
      {{R"(\xe2\x80[\x9c\x9d]|&(?:quot|#0?34);)", RE2::Latin1}, "\""},
      {{R"(\xc2\xa0|\xe2\x80[\x80-\x8a\xaf]|\xe2\x81\x9f|\xe3\x80\x80|&(?:nbsp|#160|#x[aA]0);|\\(?:u00|x)[aA]0)",
        RE2::Latin1},
       " "},
      // A no-break space in Windows-1252. In UTF-8, this byte never follows an ASCII character.
      {{R"(([\x00-\x7f])\xa0+)", RE2::Latin1}, R"(\1 )"},
      {{R"(\s{2,}|[\t\r\n])", RE2::Latin1}, " "},
  };
  std::string plain(log);
  for (const auto& [pattern, replacement] : kReplacements) {
    RE2::GlobalReplace(&plain, pattern, replacement);
  }
  return plain;
}

std::vector<LogMention> MentionsIn(std::string_view log) {
  static const RE2 kAnyForm(AnyForm(), RE2::Latin1);
  const re2::StringPiece text(log.data(), log.size());
  std::array<re2::StringPiece, kForms.size() + 1> groups;
  std::vector<LogMention> mentions;
  size_t from = 0;
  while (kAnyForm.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), groups.size())) {
    for (size_t i = 0; i < kForms.size(); ++i) {
      const re2::StringPiece name = groups[i + 1];
      for (std::string_view rest(name.data(), name.size()); !rest.empty();) {
        std::string_view item = TakeUntil(rest, ',');
        if (item.starts_with(' ')) item.remove_prefix(1);
        if (!item.empty()) mentions.push_back({kForms[i].kind, item});
      }
    }
    from = groups[0].data() + groups[0].size() - text.data();
  }
  return mentions;
}

}  // namespace graphdef
