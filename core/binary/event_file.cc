#include "core/binary/event_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/binary/raw_field.h"
#include "core/checkpoint/crc32c.h"
#include "core/support/input_error.h"

namespace graphdef {
namespace {

// A record is a length, the checksum of that length, the data, and the checksum of the data.
constexpr size_t kRecordLengthSize = 8;
constexpr size_t kRecordChecksumSize = 4;
constexpr size_t kRecordHeaderSize = kRecordLengthSize + kRecordChecksumSize;

// Returns whether `bytes` end with the checksum of all that precedes it.
bool EndsWithChecksum(std::string_view bytes) {
  const size_t size = bytes.size() - kRecordChecksumSize;
  std::string_view stored = bytes.substr(size);
  return wire::TakeNumber(stored, wire::Type::kFixed32) == MaskCrc(Crc32c(bytes.substr(0, size)));
}

// Reads the records of a file in order. Most are a few bytes long, so it reads ahead.
class RecordReader {
 public:
  explicit RecordReader(const ByteSource& file) : file_(file) {}

  // Returns the data of the next complete record, which is valid until the next call.
  std::optional<std::string_view> Next() {
    start_ = end_;
    if (file_.size() - start_ < kRecordHeaderSize + kRecordChecksumSize) return std::nullopt;
    std::string_view header = View(start_, kRecordHeaderSize);
    RequireChecksum(header);
    const uint64_t size = wire::TakeNumber(header, wire::Type::kFixed64).value_or(0);
    if (size > file_.size() - start_ - kRecordHeaderSize - kRecordChecksumSize) return std::nullopt;
    end_ = start_ + kRecordHeaderSize + size + kRecordChecksumSize;
    checked_data_ = View(start_ + kRecordHeaderSize, size + kRecordChecksumSize);
    return checked_data_.substr(0, size);
  }

  void VerifyData() const { RequireChecksum(checked_data_); }
  bool is_at_end() const { return end_ == file_.size(); }

 private:
  void RequireChecksum(std::string_view bytes) const {
    if (EndsWithChecksum(bytes)) return;
    throw InputError(fmt::format(
        "it is a damaged TensorBoard event file: the record at byte {} fails its checksum",
        start_));
  }

  std::string_view View(uint64_t offset, uint64_t size) {
    constexpr uint64_t kReadAhead = 1 << 20;
    if (offset + size > window_offset_ + window_.size()) {
      window_offset_ = offset;
      window_ = file_.Bytes(offset, std::min(std::max(size, kReadAhead), file_.size() - offset));
    }
    return std::string_view(window_).substr(offset - window_offset_, size);
  }

  const ByteSource& file_;
  uint64_t start_ = 0;  // the offset of the current record
  uint64_t end_ = 0;
  std::string_view checked_data_;  // the current record's data, with its checksum
  uint64_t window_offset_ = 0;
  std::string window_;
};

// Returns the GraphDef in a Summary that tf.summary.trace_export wrote, or "" for another Summary.
std::string_view TracedGraph(std::string_view summary) {
  // The field numbers of Summary, Summary.Value, SummaryMetadata, PluginData, TensorProto,
  // RunMetadata and FunctionGraphs.
  enum : uint8_t {
    kValue = 1,
    kTensor = 8,
    kMetadata = 9,
    kPluginData = 1,
    kPluginName = 1,
    kStringVal = 8,
    kFunctionGraphs = 4,
    kPreOptimizationGraph = 2,
  };
  const std::string_view value = RawPayload(summary, kValue);
  const std::string_view plugin = RawPayload(RawPayload(value, kMetadata), kPluginData);
  if (!RawPayload(plugin, kPluginName).starts_with("graph_run_metadata")) return "";
  const std::string_view run_metadata = RawPayload(RawPayload(value, kTensor), kStringVal);
  return RawPayload(RawPayload(run_metadata, kFunctionGraphs), kPreOptimizationGraph);
}

}  // namespace

bool IsRecordFile(std::string_view start) {
  return start.size() >= kRecordHeaderSize && EndsWithChecksum(start.substr(0, kRecordHeaderSize));
}

bool IsEventFile(std::string_view start) {
  if (!IsRecordFile(start)) return false;
  // Every writer starts an Event with `wall_time`, a double. Without one, the Event must start with
  // its `file_version` or a graph. An Example starts with a message in field 1.
  start.remove_prefix(kRecordHeaderSize);
  const std::optional<RawField> first = TakeRawField(start);
  if (!first) return false;
  if (first->number == 1) return first->type == wire::Type::kFixed64;
  return first->payload.starts_with("brain.Event") ||
         ((first->number == 4 || first->number == 9) && first->type == wire::Type::kDelimited);
}

std::optional<EventGraph> FindEventGraph(const ByteSource& file, std::optional<FileKind> kind) {
  // The field numbers of Event and MetaGraphDef.
  enum : uint8_t { kGraphDef = 4, kSummary = 5, kMetaGraphDef = 9, kGraphDefOfMetaGraph = 2 };
  std::array<EventGraph, 3> found;  // in order of preference
  RecordReader records(file);
  while (const std::optional<std::string_view> event = records.Next()) {
    const auto keep = [&](EventGraph& graph, FileKind its_kind, std::string_view bytes) {
      if (bytes.empty() || kind.value_or(its_kind) != its_kind) return;
      records.VerifyData();
      graph = {std::string(bytes), its_kind, graph.count + 1};
    };
    const std::string_view meta_graph = RawPayload(*event, kMetaGraphDef);
    keep(found[0], FileKind::kGraph, RawPayload(*event, kGraphDef));
    if (kind == FileKind::kGraph) {
      keep(found[1], FileKind::kGraph, RawPayload(meta_graph, kGraphDefOfMetaGraph));
    } else {
      keep(found[1], FileKind::kMetaGraph, meta_graph);
    }
    keep(found[2], FileKind::kGraph, TracedGraph(RawPayload(*event, kSummary)));
  }
  for (EventGraph& graph : found) {
    if (graph.count > 0) return std::move(graph);
  }
  if (records.is_at_end()) return std::nullopt;
  throw InputError("it is a TensorBoard event file that is cut short before any graph ends");
}

}  // namespace graphdef
