#include "core/inspect/stack_traces.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <utility>

#include "core/support/input_error.h"

namespace graphdef {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

constexpr pbf_wire_type kDelimited = pbf_wire_type::length_delimited;

// Whose code a file is. A greater value is more likely to be the user's.
enum class Author : uint8_t { kFramework, kPackage, kUser };

Author AuthorOf(std::string file) {
  static const RE2 kFramework(
      R"(^<(frozen|string|decorator)|__autograph_generated_file|)"
      R"((^|/)(tensorflow(_core|_estimator)?/(python|core|contrib)|(tf_)?keras/src)/|)"
      R"(-packages/(tensorflow|(tf_)?keras|absl|IPython|ipykernel|tornado|traitlets)[/_])",
      RE2::Latin1);
  static const RE2 kPackage("/(site|dist)-packages/", RE2::Latin1);
  static const RE2 kStandard(R"(/lib(64)?/python\d|/Lib/)", RE2::Latin1);
  std::ranges::replace(file, '\\', '/');
  if (file.empty() || RE2::PartialMatch(file, kFramework)) return Author::kFramework;
  if (RE2::PartialMatch(file, kPackage)) return Author::kPackage;
  return RE2::PartialMatch(file, kStandard) ? Author::kFramework : Author::kUser;
}

struct RawFrame {
  uint32_t file = 0;
  int32_t line = 0;
  std::string_view function;
};

std::string_view BytesOf(pbf_reader& field) {
  const protozero::data_view view = field.get_view();
  return {view.data(), view.size()};
}

pbf_reader ReaderOf(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

// One entry of a map whose keys and values are ids or bytes.
struct MapEntry {
  explicit MapEntry(pbf_reader entry) {
    while (entry.next()) {
      Part* part = entry.tag() == 1 ? &key : entry.tag() == 2 ? &value : nullptr;
      if (part != nullptr && entry.wire_type() == kDelimited) {
        part->bytes = BytesOf(entry);
      } else if (part != nullptr && entry.wire_type() == pbf_wire_type::fixed64) {
        part->id = entry.get_fixed64();
      } else {
        entry.skip();
      }
    }
  }

  struct Part {
    uint64_t id = 0;
    std::string_view bytes;
  };
  Part key;
  Part value;
};

RawFrame ReadFrame(pbf_reader message) {
  RawFrame frame;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case tag_and_type(1, pbf_wire_type::varint):
        frame.file = message.get_uint32();
        break;
      case tag_and_type(2, pbf_wire_type::varint):
        frame.line = message.get_int32();
        break;
      case tag_and_type(4, kDelimited):
        frame.function = BytesOf(message);
        break;
      default:
        message.skip();
    }
  }
  return frame;
}

// The fields of a GraphDebugInfo, with each trace still encoded.
struct DebugTables {
  explicit DebugTables(pbf_reader info) {
    while (info.next()) {
      const protozero::pbf_tag_type tag = info.tag();
      if (info.wire_type() != kDelimited || tag == 3 || tag > 6) {
        info.skip();
      } else if (tag == 1) {
        authors.push_back(AuthorOf(files.emplace_back(BytesOf(info))));
      } else {
        const auto [key, value] = MapEntry(info.get_message());
        if (tag == 2) traces.emplace_back(key.bytes, value.bytes);
        if (tag == 4) frames[key.id] = ReadFrame(ReaderOf(value.bytes));
        if (tag == 5) trace_ids.emplace_back(key.bytes, value.id);
        if (tag == 6) traces_by_id[key.id] = value.bytes;
      }
    }
  }

  // Older releases write whole frames, the innermost first. Newer ones write ids, the outermost
  // first.
  std::vector<RawFrame> InnermostFirst(std::string_view trace) const {
    std::vector<RawFrame> stack;
    bool has_ids = false;
    const auto add = [&](uint64_t id) {
      has_ids = true;
      if (const auto found = frames.find(id); found != frames.end()) stack.push_back(found->second);
    };
    for (pbf_reader message = ReaderOf(trace); message.next();) {
      switch (message.tag_and_type()) {
        case tag_and_type(1, kDelimited):
          stack.push_back(ReadFrame(message.get_message()));
          break;
        case tag_and_type(2, kDelimited):
          for (const uint64_t id : message.get_packed_fixed64()) add(id);
          break;
        case tag_and_type(2, pbf_wire_type::fixed64):
          add(message.get_fixed64());
          break;
        default:
          message.skip();
      }
    }
    if (has_ids || (!stack.empty() && stack[0].function == "<module>")) std::ranges::reverse(stack);
    return stack;
  }

  std::optional<RawFrame> UserFrameOf(std::string_view trace) const {
    std::optional<RawFrame> best;
    Author best_author = Author::kFramework;
    for (const RawFrame& frame : InnermostFirst(trace)) {
      if (frame.file >= files.size() || frame.line < 1 || authors[frame.file] <= best_author)
        continue;
      best = frame;
      best_author = authors[frame.file];
    }
    return best;
  }

  std::vector<std::string> files;
  std::vector<Author> authors;  // parallel to `files`
  std::vector<std::pair<std::string_view, std::string_view>> traces;
  std::vector<std::pair<std::string_view, uint64_t>> trace_ids;
  std::map<uint64_t, RawFrame> frames;
  std::map<uint64_t, std::string_view> traces_by_id;
};

}  // namespace

StackTraces::StackTraces(std::string_view bytes) {
  constexpr size_t kMaxText = 1024;  // Every frame has its own copy of these strings.
  try {
    const DebugTables tables(ReaderOf(bytes));
    const auto keep = [&](std::string_view trace) -> std::optional<size_t> {
      const std::optional<RawFrame> frame = tables.UserFrameOf(trace);
      if (!frame) return std::nullopt;
      frames_.push_back({tables.files[frame->file].substr(0, kMaxText), frame->line,
                         std::string(frame->function.substr(0, kMaxText))});
      return frames_.size() - 1;
    };
    const auto name = [&](std::string_view key, std::optional<size_t> index) {
      const bool has_function = key.find('@') != std::string_view::npos;
      if (index) by_name_[fmt::format("{}{}", key, has_function ? "" : "@")] = *index;
    };
    std::map<uint64_t, std::optional<size_t>> by_id;
    for (const auto& [id, trace] : tables.traces_by_id) by_id[id] = keep(trace);
    for (const auto& [key, trace] : tables.traces) name(key, keep(trace));
    for (const auto& [key, id] : tables.trace_ids) name(key, by_id[id]);
  } catch (const protozero::exception&) {
    throw InputError("it is not a binary GraphDebugInfo");
  }
}

const StackFrame* StackTraces::UserFrame(std::string_view node, std::string_view function) const {
  const auto found = by_name_.find(fmt::format("{}@{}", node, function));
  return found != by_name_.end() ? &frames_[found->second] : nullptr;
}

}  // namespace graphdef
