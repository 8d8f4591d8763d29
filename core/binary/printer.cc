#include "core/binary/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/binary/wire_reader.h"
#include "core/document/document.h"
#include "core/support/input_error.h"
#include "core/support/intern_table.h"
#include "core/support/large_pages.h"
#include "core/support/parallel.h"
#include "core/syntax/handle.h"
#include "core/syntax/wire.h"
#include "core/text/encoding.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// A tensor's values are folded if they are longer than these. A `string_val` gets more room because
// it is often readable, like the object graph that a saver stores.
constexpr uint32_t kLongestUnfoldedContent = 1024;
constexpr uint32_t kLongestUnfoldedStringVal = 256 << 10;
constexpr uint32_t kLongestUnfoldedList = 256;

// Indentation can make the text of deep messages a hundred times their binary size. On reaching
// this depth, the printer first measures the whole text, so that it refuses a huge one without
// storing it.
constexpr int kDepthThatNeedsMeasuring = 16;

// Other threads print pieces of this many nodes. They leave a piece with a larger text, such as one
// with unfolded weights, to the first printer.
constexpr size_t kNodesInPiece = 256;
constexpr uint64_t kLargestPieceText = 1 << 20;

// Orders fields as protobuf prints them. Unknown fields come last.
bool HasLowerNumber(const WireField& a, const WireField& b) {
  return a.info != nullptr && (b.info == nullptr || a.info->number < b.info->number);
}

class Printer {
 public:
  Printer(const ByteSource& source, const MessageInfo& root, Folding folding, uint64_t max_size)
      : source_(source),
        root_(root),
        reader_(source, root),
        folds_(folding == Folding::kHandles),
        max_size_(max_size) {}

  PrintedMessage Print() {
    // This is enough for most graphs. Pages that stay unused cost no memory.
    printed_.text.reserve(std::min<uint64_t>(source_.size() * 6, 256 << 20));
    AskForLargePages(printed_.text.data(), printed_.text.capacity());
    PrintRoot();
    return std::move(printed_);
  }

 private:
  // The state of the message that is being printed at one depth.
  struct Level {
    const MessageInfo* type = nullptr;
    std::vector<WireField> fields;
    const FieldInfo* field = nullptr;  // the field that is being printed
    size_t index = 0;                  // how many values of `field` have been printed
  };

  struct MapEntry {
    int64_t number_key = 0;
    std::string string_key;
    WireField field;
  };

  struct PrintedAttr {
    std::string bytes;
    int depth = -1;
    std::string text;
  };

  void PrintRoot() {
    const WireField whole{.size = static_cast<uint32_t>(source_.size())};
    PrintFields({&whole, 1}, root_, /*is_map_entry=*/false);
    RequireSizeWithinLimit();
  }

  void Measure() {
    // A helper sees only its piece, so it gives up as it does at a fault.
    if (is_helper_) throw InputError("the piece is nested too deeply for a helper");
    is_measured_ = true;
    Printer measurer(source_, root_, folds_ ? Folding::kHandles : Folding::kNone, max_size_);
    measurer.is_measured_ = measurer.discards_ = true;
    measurer.PrintRoot();
  }

  // Prints the contents of a message. Protobuf merges the `parts` of one that occurs several times.
  void PrintFields(std::span<const WireField> parts, const MessageInfo& type, bool is_map_entry) {
    if (depth_ == kDepthThatNeedsMeasuring && !is_measured_) Measure();
    Level& level = levels_[depth_];
    std::vector<WireField>& fields = level.fields;
    level.type = &type;
    fields.clear();
    for (const WireField& part : parts) reader_.AppendFields(part, type, depth_, fields);
    if (!type.oneofs.empty() && fields.size() > 1) DropReplacedOneofs(fields);
    if (is_map_entry) AddMissingKeyAndValue(type, fields);
    if (!std::ranges::is_sorted(fields, HasLowerNumber)) {
      std::ranges::stable_sort(fields, HasLowerNumber);
    }
    for (auto first = fields.begin(); first != fields.end();) {
      auto last = first;
      while (last != fields.end() && last->info == first->info) ++last;
      PrintField({first, last}, is_map_entry);
      first = last;
    }
  }

  // Setting one member of a oneof clears the others, so only the last member's values count.
  void DropReplacedOneofs(std::vector<WireField>& fields) {
    std::vector<const FieldInfo*> last_member(levels_[depth_].type->oneofs.size());
    std::vector<bool> is_replaced(last_member.size());
    std::vector<WireField> kept;
    for (auto field = fields.rbegin(); field != fields.rend(); ++field) {
      const int oneof = field->info != nullptr ? field->info->oneof : -1;
      if (oneof >= 0 && last_member[oneof] == nullptr) last_member[oneof] = field->info;
      if (oneof >= 0 && (is_replaced[oneof] || last_member[oneof] != field->info)) {
        is_replaced[oneof] = true;
        Validate(*field);
      } else {
        kept.push_back(*field);
      }
    }
    fields.assign(kept.rbegin(), kept.rend());
  }

  // Protobuf refuses a corrupt value even if a later one replaces it.
  void Validate(WireField replaced) {
    const bool discarded = std::exchange(discards_, true);
    PrintField({&replaced, 1}, /*prints_default=*/false);
    discards_ = discarded;
  }

  // Protobuf prints both fields of a map entry, even if the file omits one.
  static void AddMissingKeyAndValue(const MessageInfo& entry, std::vector<WireField>& fields) {
    for (const FieldInfo& info : entry.fields) {
      if (std::ranges::find(fields, &info, &WireField::info) == fields.end()) {
        fields.push_back({.info = &info});
      }
    }
  }

  // Prints all the occurrences of one field.
  void PrintField(std::span<WireField> occurrences, bool prints_default) {
    const FieldInfo* info = occurrences.front().info;
    levels_[depth_].field = info;
    levels_[depth_].index = 0;
    if (info == nullptr) {
      for (const WireField& unknown : occurrences) PrintUnknown(unknown);
    } else if (info->repeated) {
      if (info->is_map && occurrences.size() > 1) SortByKey(occurrences);
      if (IsWorthSharing(occurrences)) return PrintOnAllCores(occurrences);
      for (const WireField& field : occurrences) PrintValues(field);
    } else if (info->message != nullptr) {
      PrintMessage(occurrences);
    } else {
      for (const WireField& field : occurrences.first(occurrences.size() - 1)) Validate(field);
      const WireField& last = occurrences.back();
      if (info->is_string()) {
        if (prints_default || info->has_presence || last.size != 0) PrintString(last);
      } else if (const uint64_t bits = NumberIn(last);
                 prints_default || info->has_presence || wire::IntegerOf(bits, *info) != 0) {
        PrintNumber(bits, last);
      }
    }
  }

  bool IsWorthSharing(std::span<const WireField> list) const {
    const FieldInfo& info = *list.front().info;
    return list.size() >= 2 * kNodesInPiece && !is_helper_ && !discards_ &&
           info.message != nullptr && info.message->role == MessageRole::kNode &&
           IsWorthAThread(list.back().offset - list.front().offset);
  }

  // Helpers print pieces of a list of nodes. This printer prints a piece again if it has a fault or
  // a loss, since only it knows the path to report and which one comes first.
  void PrintOnAllCores(std::span<const WireField> nodes) {
    const auto nodes_of = [&](size_t piece) {
      const std::span<const WireField> rest = nodes.subspan(piece * kNodesInPiece);
      return rest.first(std::min(rest.size(), kNodesInPiece));
    };
    std::array<std::unique_ptr<Printer>, OrderedWork::kMaxThreads> helpers;
    for (std::unique_ptr<Printer>& helper : helpers) helper = NewHelper();
    std::array<std::string, OrderedWork::kWindow> texts;  // Empty if the helper gave up.
    const int depth = depth_;
    const auto prepare = [&](size_t piece, size_t thread) {
      helpers[thread]->PrintPiece(nodes_of(piece), depth, texts[piece % texts.size()]);
    };
    const auto commit = [&](size_t piece, bool is_prepared) {
      if (const std::string& text = texts[piece % texts.size()]; is_prepared && !text.empty()) {
        Output() += text;
        levels_[depth_].index += nodes_of(piece).size();
      } else {
        for (const WireField& node : nodes_of(piece)) PrintValues(node);
      }
      return true;
    };
    RunInOrder(/*in_parallel=*/true,
               {(nodes.size() + kNodesInPiece - 1) / kNodesInPiece, prepare, commit});
  }

  std::unique_ptr<Printer> NewHelper() const {
    auto helper = std::make_unique<Printer>(
        source_, root_, folds_ ? Folding::kHandles : Folding::kNone, kLargestPieceText);
    helper->is_helper_ = true;
    for (int depth = 0; depth <= depth_; ++depth)
      helper->levels_[depth] = {.type = levels_[depth].type, .field = levels_[depth].field};
    return helper;
  }

  void PrintPiece(std::span<const WireField> nodes, int depth, std::string& text) {
    text.clear();
    printed_ = {std::move(text)};
    depth_ = depth;
    discards_ = false;
    try {
      for (const WireField& node : nodes) PrintValues(node);
      if (!printed_.loss.empty()) printed_.text.clear();
    } catch (const InputError&) {
      printed_.text.clear();
    }
    text = std::move(printed_.text);
  }

  void SortByKey(std::span<WireField> entries) {
    const MessageInfo& type = *entries.front().info->message;
    const FieldInfo& key = type.fields.front();
    map_entries_.clear();
    for (const WireField& entry : entries) {
      MapEntry& keyed = map_entries_.emplace_back();
      keyed.field = entry;
      keyed.number_key = wire::SortKeyOf(0, key);
      entry_fields_.clear();
      reader_.AppendFields(entry, type, depth_ + 1, entry_fields_);
      for (const WireField& field : entry_fields_) {
        if (field.info != &key) continue;
        if (key.is_string()) {
          keyed.string_key = reader_.View(field.offset, field.size);
        } else {
          keyed.number_key = wire::SortKeyOf(wire::IntegerOf(NumberIn(field), key), key);
        }
      }
    }
    std::ranges::sort(map_entries_, {}, [](const MapEntry& entry) {
      return std::tie(entry.number_key, entry.string_key, entry.field.offset);
    });
    std::ranges::transform(map_entries_, entries.begin(), &MapEntry::field);
  }

  uint64_t NumberIn(const WireField& field) {
    std::string_view bytes = reader_.View(field.offset, field.size);
    return wire::TakeNumber(bytes, wire::TypeOf(*field.info)).value_or(0);
  }

  // Prints one occurrence of a repeated field.
  void PrintValues(const WireField& field) {
    if (field.info->is_map && levels_[depth_].type->role == MessageRole::kNode)
      return PrintAttr(field);
    if (field.info->message != nullptr) return PrintMessage({&field, 1});
    if (field.info->is_string()) return PrintString(field);
    if (FoldsValues() && field.size > kLongestUnfoldedList) {
      if (const uint32_t count = CountNumbers(field); count > kLongestUnfoldedList) {
        levels_[depth_].index += count;
        return PrintHandle(field, count);
      }
    }
    const wire::Type type = wire::TypeOf(*field.info);
    const uint32_t end = field.offset + field.size;
    for (uint32_t offset = field.offset; offset < end;) {
      const auto available = std::min<uint32_t>(end - offset, wire::kMaxVarintSize);
      std::string_view rest = reader_.View(offset, available);
      const std::optional<uint64_t> bits = wire::TakeNumber(rest, type);
      if (!bits) FailInList(field);
      const auto size = static_cast<uint32_t>(available - rest.size());
      PrintNumber(*bits, {field.info, offset, size});
      offset += size;
    }
  }

  // Most attrs have the bytes of a recent one, whose text is then copied.
  void PrintAttr(const WireField& attr) {
    if (discards_ || attr.size > kLongestUnfoldedList) return PrintMessage({&attr, 1});
    const std::string_view bytes = reader_.View(attr.offset, attr.size);
    PrintedAttr& recent = recent_attrs_[HashBytes(bytes) % recent_attrs_.size()];
    std::string& text = Output();
    if (recent.depth == depth_ && recent.bytes == bytes) {
      text += recent.text;
      return;
    }
    recent.bytes = bytes;
    recent.depth = -1;
    const size_t begin = text.size();
    const size_t handles_before = handles_;
    PrintMessage({&attr, 1});
    recent.text.assign(text, begin);
    // A handle names its own place in the file.
    recent.depth = handles_ == handles_before ? depth_ : -1;
  }

  uint32_t CountNumbers(const WireField& list) {
    const wire::Type type = wire::TypeOf(*list.info);
    if (type != wire::Type::kVarint) {
      if (list.size % wire::FixedSize(type) != 0) FailInList(list);
      return list.size / wire::FixedSize(type);
    }
    uint32_t count = 0;
    const Handle numbers{&source_, list.offset, list.size};
    if (!numbers.ForEachNumber(*list.info, SIZE_MAX, [&](uint64_t) { ++count; })) FailInList(list);
    return count;
  }

  [[noreturn]] void FailInList(const WireField& list) const {
    reader_.FailAt(list.offset, fmt::format("{} holds an incomplete number", list.info->name));
  }

  void PrintMessage(std::span<const WireField> parts) {
    const FieldInfo& info = *parts.front().info;
    StartLine(info.name) += " {\n";
    ++depth_;
    PrintFields(parts, *info.message, info.is_map);
    --depth_;
    StartLine("}\n");
    ++levels_[depth_].index;
  }

  void PrintString(const WireField& field) {
    const uint32_t longest =
        field.info->repeated ? kLongestUnfoldedStringVal : kLongestUnfoldedContent;
    if (FoldsValues() && field.size > longest) return PrintHandle(field, 0);
    if (field.info->must_be_utf8 && !IsValidUtf8(reader_.View(field.offset, field.size))) {
      reader_.FailAt(field.offset, fmt::format("the string {} is not UTF-8", Path(depth_)));
    }
    StartLine(field.info->name) += ": \"";
    constexpr uint32_t kPieceSize = 64 << 10;
    for (uint32_t done = 0; done < field.size; done += kPieceSize) {
      const uint32_t size = std::min(field.size - done, kPieceSize);
      wire::AppendEscaped(reader_.View(field.offset + done, size), Output());
    }
    Output() += "\"\n";
    ++levels_[depth_].index;
  }

  void PrintNumber(uint64_t bits, const WireField& field) {
    const bool has_payload = wire::IsNanWithPayload(bits, *field.info);
    if (has_payload && NeedsLoss()) printed_.loss = "a NaN with a payload at " + Path(depth_);
    if (has_payload && folds_) {
      PrintHandle(field, 1);
    } else {
      PrintLine(field.info->name, wire::NumberText(bits, *field.info));
    }
    ++levels_[depth_].index;
  }

  void PrintUnknown(const WireField& unknown) {
    const MessageInfo& type = *levels_[depth_].type;
    if (NeedsLoss()) {
      std::string_view tag =
          reader_.View(unknown.offset, std::min<uint32_t>(unknown.size, wire::kMaxVarintSize));
      printed_.loss =
          fmt::format("the unknown field {} of {}{}{}", wire::TakeVarint(tag).value_or(0) >> 3,
                      type.name, depth_ > 0 ? " at " : "", Path(depth_ - 1));
    }
    if (!folds_) return;
    ++handles_;
    PrintLine(kUnknownFieldsName,
              HandleText({&source_, unknown.offset, unknown.size}, type.full_name));
  }

  void PrintHandle(const WireField& field, uint32_t count) {
    const std::string& name = field.info->name;
    ++handles_;
    PrintLine(name, HandleText({&source_, field.offset, field.size, count}, name));
  }

  bool FoldsValues() const { return folds_ && levels_[depth_].type->role == MessageRole::kTensor; }
  bool NeedsLoss() const { return printed_.loss.empty() && !discards_; }

  // Returns the path of the field that is being printed at `depth`, such as `node[0].attr.value`.
  std::string Path(int depth) const {
    std::string path;
    for (const Level& level : std::span(levels_).first(depth + 1)) {
      path.append(path.empty() ? "" : ".").append(level.field->name);
      if (level.field->repeated && !level.field->is_map) path += fmt::format("[{}]", level.index);
    }
    return Printable(path);
  }

  void PrintLine(std::string_view name, std::string_view value) {
    StartLine(name).append(": ").append(value) += '\n';
  }

  std::string& StartLine(std::string_view start) {
    return Output().append(2 * static_cast<size_t>(depth_), ' ').append(start);
  }

  // Returns the string to append to, after checking the size of what has been printed so far.
  std::string& Output() {
    RequireSizeWithinLimit();
    if (!discards_) return printed_.text;
    discarded_size_ += discarded_.size();
    discarded_.clear();
    return discarded_;
  }

  void RequireSizeWithinLimit() const {
    const uint64_t size = printed_.text.size() + discarded_size_;
    if (size > max_size_) throw InputError(fmt::format("as text it is over {} bytes", max_size_));
    if (size <= kMaxDocumentSize) return;
    throw InputError("as text it would be larger than the limit of 2 GiB");
  }

  const ByteSource& source_;
  const MessageInfo& root_;
  WireReader reader_;
  bool folds_;
  uint64_t max_size_;
  PrintedMessage printed_;
  std::array<Level, wire::kMaxNesting + 2> levels_;
  int depth_ = 0;
  bool is_helper_ = false;
  bool is_measured_ = false;
  bool discards_ = false;  // If set, the text is counted but not kept.
  std::string discarded_;
  uint64_t discarded_size_ = 0;
  size_t handles_ = 0;  // how many have been printed
  std::vector<PrintedAttr> recent_attrs_ =
      std::vector<PrintedAttr>(std::min<size_t>(source_.size() / 16 + 1, 2048));
  // SortByKey reuses these two, to save allocations.
  std::vector<MapEntry> map_entries_;
  std::vector<WireField> entry_fields_;
};

}  // namespace

PrintedMessage PrintBinary(const ByteSource& source, const MessageInfo& type, Folding folding,
                           uint64_t max_size) {
  if (source.size() > kMaxDocumentSize) {
    throw InputError(
        "it is larger than 2 GiB, which is the limit of protobuf and so of TensorFlow");
  }
  return Printer(source, type, folding, max_size).Print();
}

}  // namespace graphdef
