#include "tests/support/oracles.h"

#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include "tests/support/descriptors.h"

namespace graphdef::testing {

namespace pb = google::protobuf;

std::unique_ptr<pb::Message> ParseWithProtobuf(const std::string& text, const std::string& type) {
  static auto* const factory = new pb::DynamicMessageFactory;
  std::unique_ptr<pb::Message> message(
      factory->GetPrototype(TensorFlowDescriptors().FindMessageTypeByName(type))->New());
  return pb::TextFormat::ParseFromString(text, message.get()) ? std::move(message) : nullptr;
}

bool HasFormatError(Analysis& analysis) {
  analysis.RunPendingPasses(Analysis::Stage::kStructure);
  for (const Finding& finding : analysis.Diagnose().findings) {
    const std::string_view code = finding.code;
    if (finding.severity == Severity::kError &&
        (code == "syntax" || code == "unknown-field" || code == "invalid-value" ||
         code == "duplicate-field")) {
      return true;
    }
  }
  return false;
}

std::string Snapshot(Analysis& analysis) {
  analysis.RunPendingPasses();
  const Document& document = analysis.document();
  std::string out = fmt::format("{} {}\n", KindName(document.kind()), document.line_count());
  for (const Block* block : document.blocks()) {
    const Position end = document.PositionOf(document.SpanOf(*block).end, ColumnUnit::kUtf16);
    out += fmt::format("{}@{}:{} ", static_cast<int>(block->role), end.line, end.column);
  }
  for (const Finding& finding : analysis.Diagnose().findings) {
    out += fmt::format("\n{} {}-{} {} [{}]", finding.code, finding.span.begin, finding.span.end,
                       finding.message, finding.function.value_or(""));
    for (const Note& note : finding.notes) out += fmt::format(" note@{}", note.span.begin);
    for (const Fix& fix : finding.fixes)
      out += fmt::format(" fix@{}", fix.edits.front().span.begin);
  }
  return out;
}

}  // namespace graphdef::testing
