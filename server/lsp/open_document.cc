#include "server/lsp/open_document.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/analysis/analysis.h"
#include "core/binary/recognition.h"
#include "core/syntax/characters.h"
#include "protocol/uri.h"
#include "server/io/files.h"
#include "server/io/unreadable.h"
#include "server/lsp/snapshot.h"

namespace graphdef {
namespace {

// Beyond this many edits, parsing a copy of the text is faster than repeating them.
constexpr size_t kMaxSnapshotEdits = 1000;

uint32_t Coordinate(const Json& position, std::string_view name) {
  return static_cast<uint32_t>(std::clamp<int64_t>(IntMember(position, name), 0, INT32_MAX));
}

}  // namespace

OpenDocument::OpenDocument(std::string uri, int64_t version, ColumnUnit unit,
                           std::unique_ptr<Analysis> analysis)
    : uri_(std::move(uri)), version_(version), unit_(unit), analysis_(std::move(analysis)) {}

OpenDocument::~OpenDocument() = default;

void OpenDocument::Edit(Span span, std::string_view text) {
  const auto loaded = analysis_->loaded_text();
  analysis_->Edit(span, text);
  const bool is_reloaded = analysis_->loaded_text() != loaded;
  if (is_reloaded || edits_.size() == kMaxSnapshotEdits) {
    base_ = is_reloaded ? Base::kLoadedText : Base::kNone;
    edits_.clear();
  } else if (base_ != Base::kNone) {
    edits_.push_back({span, std::string(text)});
  }
}

void OpenDocument::SetOptions(Options options) {
  analysis_->SetOptions(std::move(options));
  base_ = Base::kLoadedText;
  edits_.clear();
}

Snapshot OpenDocument::TakeSnapshot() {
  Snapshot snapshot{.uri = uri_, .version = version_, .unit = unit_};
  if (base_ != Base::kLastSnapshot) {
    snapshot.roots = roots_;
    snapshot.text = base_ == Base::kLoadedText
                        ? analysis_->loaded_text()
                        : std::make_shared<const SourceText>(analysis_->document().Text());
    snapshot.options = analysis_->options();
  }
  snapshot.edits = std::exchange(edits_, {});
  base_ = Base::kLastSnapshot;
  return snapshot;
}

std::string_view OpenDocument::why_unreadable() const {
  constexpr Offset kSampleSize = 1024;
  const std::string start = analysis_->document().Text({0, kSampleSize});
  const std::string_view cause = WhyUnreadable(start);
  if (!cause.empty() || !IsMostlyBinary(start)) return cause;
  return "it is binary; if it is a graph, `graphdef-ls convert` converts it to text";
}

bool OpenDocument::CheckForByteOrderMark() {
  const std::optional<std::string> path = PathOfUri(uri_);
  const bool has_mark = path && PeekAtFile(*path, kByteOrderMark.size()) == kByteOrderMark;
  return std::exchange(has_byte_order_mark_on_disk_, has_mark) != has_mark;
}

Offset OpenDocument::OffsetOf(const Json& position) const {
  return analysis_->document().OffsetOf(
      {Coordinate(position, "line"), Coordinate(position, "character")}, unit_);
}

Span OpenDocument::SpanOf(const Json& range) const {
  const Offset start = OffsetOf(Member(range, "start"));
  const Offset end = OffsetOf(Member(range, "end"));
  return {std::min(start, end), std::max(start, end)};
}

Offset OpenDocument::Cursor(const Json& params) const {
  return OffsetOf(Member(params, "position"));
}

Json OpenDocument::ToPosition(Offset offset) const {
  const Position position = analysis_->document().PositionOf(offset, unit_);
  Json result;
  result["line"] = position.line;
  result["character"] = position.column;
  return result;
}

Json OpenDocument::ToRange(Span span) const {
  Json range;
  range["start"] = ToPosition(span.begin);
  range["end"] = ToPosition(span.end);
  return range;
}

Json OpenDocument::ToLocation(Span span) const { return {{"uri", uri_}, {"range", ToRange(span)}}; }

Json OpenDocument::ToTextEdits(std::span<const TextEdit> edits) const {
  std::vector<const TextEdit*> sorted;
  sorted.reserve(edits.size());
  for (const TextEdit& edit : edits) sorted.push_back(&edit);
  // LSP wants an insertion to come before a replacement that starts at the same place.
  std::stable_sort(sorted.begin(), sorted.end(), [](const TextEdit* a, const TextEdit* b) {
    return std::pair(a->span.begin, a->span.end) < std::pair(b->span.begin, b->span.end);
  });
  Json result = Json::array();
  for (const TextEdit* edit : sorted) {
    Json& item = result.emplace_back();
    item["range"] = ToRange(edit->span);
    item["newText"] = edit->text;
  }
  return result;
}

}  // namespace graphdef
