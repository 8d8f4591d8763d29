// A document that the editor has open, and conversions between its offsets and LSP's positions.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text/encoding.h"
#include "core/text/span.h"
#include "protocol/json.h"

namespace graphdef {

class Analysis;
struct Options;
struct Snapshot;

// Converting many offsets to positions is fastest when they come in increasing order.
class OpenDocument {
 public:
  OpenDocument(std::string uri, int64_t version, ColumnUnit unit,
               std::unique_ptr<Analysis> analysis);
  ~OpenDocument();

  const std::string& uri() const { return uri_; }  // exactly as the client sent it
  int64_t version() const { return version_; }
  void set_version(int64_t version) { version_ = version; }
  ColumnUnit unit() const { return unit_; }
  // The paths of the workspace's folders.
  const std::vector<std::string>& roots() const { return roots_; }
  void set_roots(std::vector<std::string> roots) { roots_ = std::move(roots); }
  Analysis& analysis() { return *analysis_; }
  const Analysis& analysis() const { return *analysis_; }

  // Change the document through these two, not through analysis(), so that snapshots follow it.
  void Edit(Span span, std::string_view text);
  void SetOptions(Options options);
  // Each snapshot builds on the one before, so its reader must get them all, in order.
  Snapshot TakeSnapshot();

  // Returns an error message if the content is not protobuf text at all (a Git LFS pointer, for
  // example). Otherwise returns "".
  std::string_view why_unreadable() const;

  // Looks at the start of the file on disk. Returns whether the answer below has changed.
  bool CheckForByteOrderMark();
  bool has_byte_order_mark_on_disk() const { return has_byte_order_mark_on_disk_; }

  // These convert LSP positions to byte offsets, clamped to the text. They throw RpcError for
  // malformed JSON.
  Offset OffsetOf(const Json& position) const;
  Span SpanOf(const Json& range) const;
  Offset Cursor(const Json& params) const;  // returns the offset of `params.position`

  Json ToPosition(Offset offset) const;
  Json ToRange(Span span) const;
  Json ToLocation(Span span) const;
  Json ToTextEdits(std::span<const TextEdit> edits) const;

 private:
  // The text that `edits_` apply to.
  enum class Base : uint8_t { kLoadedText, kLastSnapshot, kNone };

  std::string uri_;
  int64_t version_;
  ColumnUnit unit_;
  bool has_byte_order_mark_on_disk_ = false;
  std::vector<std::string> roots_;
  std::unique_ptr<Analysis> analysis_;
  Base base_ = Base::kLoadedText;
  std::vector<TextEdit> edits_;
};

}  // namespace graphdef
