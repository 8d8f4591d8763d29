#include "core/opencv/layer.h"

#include <algorithm>

#include "core/text/quote.h"

namespace graphdef::opencv {

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

std::string DimsText(std::span<const int64_t> dims) {
  return ToString(Shape{.unknown_rank = false, .dims = dims});
}

void Layer::SetOutput(Blob blob, int64_t count) {
  result_.blob = std::move(blob);
  result_.outputs = count;
}

std::string Layer::Name(size_t index) const {
  return Quoted(operand(index).written->symbol->name());
}

void Layer::NeedInputs(size_t least, size_t most, std::string_view roles) {
  if (size() >= least && size() <= most) return;
  const size_t controls = std::ranges::count_if(node_.inputs(), &Reference::is_control);
  for (size_t i = 0; i < size() && size() > most && size() - controls <= most; ++i) {
    if (operand(i).written->is_control()) RefuseIfControl(i);
  }
  std::string given = fmt::format("{}", size());
  if (size() == 1 && operand(0).kind == Operand::Kind::kConstant)
    given = "only the constant " + Name(0);
  Refuse({.code = "input-count",
          .input = size() > most ? operand(most).written : nullptr,
          .message = fmt::format("{} takes {} ({}), but {} has {}", Printable(op()),
                                 Counted(size() < least ? least : most, "input"), roles,
                                 Quoted(node_.name()), given)});
}

void Layer::RefuseIfControl(size_t index) {
  if (operand(index).kind == Operand::Kind::kBroken) throw Stop();
  if (operand(index).kind != Operand::Kind::kControl) return;
  refused_control_ = operand(index).written;
  RefuseInput("control-input-order", index,
              fmt::format("OpenCV reads a control input as one more data input, which {} cannot "
                          "take; remove it",
                          Printable(op())));
}

void Layer::CheckOrder(size_t index) {
  const Node& producer = *operand(index).producer();
  // A layer that stands for several nodes is made at the first of them.
  const Node* first = importer_.Of(producer).merged_into;
  if (first == nullptr) first = &producer;
  for (const Operand& input : importer_.Of(*first).operands) {
    if (input.producer() != nullptr && importer_.Of(*input.producer()).padded_convolution == first)
      first = input.producer();
  }
  if (first->position <= node_.position) return;
  RefuseInput("node-order", index,
              fmt::format("{} comes later in the file, but OpenCV before 4.3 needs each node "
                          "after its inputs",
                          Quoted(producer.name())));
}

void Layer::CheckPort(size_t index) {
  const Reference& source = *operand(index).source;
  const Node& producer = *operand(index).producer();
  const Imported& made = importer_.Of(producer);
  const auto refuse = [&](std::string message, Fault::Level level = Fault::Level::kRefused) {
    Refuse({.code = "output-index",
            .level = level,
            .input = operand(index).written,
            .message = std::move(message),
            .replacement = &source == operand(index).written ? std::string(producer.name()) : ""});
  };
  if (made.merged_into != nullptr && source.index >= 0) {
    refuse(
        fmt::format("OpenCV merges {} into {}, and then finds it only by its name without \":{}\"",
                    Quoted(producer.name()), Quoted(made.merged_into->name()), source.index));
  }
  if (made.outputs == 0 || source.index < made.outputs) return;
  // Most layers make as many outputs as are read, and fill only the first.
  refuse(
      fmt::format("{} has {} in OpenCV, so there is no output {}", Quoted(producer.name()),
                  Counted(made.outputs, "output"), source.index),
      source.index < std::ssize(made.ports_read) ? Fault::Level::kSuspect : Fault::Level::kRefused);
}

Blob Layer::Data(size_t index) {
  RefuseIfControl(index);
  if (operand(index).kind == Operand::Kind::kAssumedConstant) {
    // The rule itself reports a first input, at once and on the node that writes it.
    if (operand(index).source == operand(index).source->user->references) throw Stop();
    RefuseInput("unknown-input", index,
                fmt::format("no node is named {}, and OpenCV takes only constants from the weights "
                            "file",
                            Name(index)));
  }
  if (operand(index).is_constant()) {
    RefuseInput("misplaced-constant", index,
                fmt::format("{} is a constant, but input {} of {} must be the output of a layer",
                            Name(index), index, Printable(op())));
  }
  const Node& producer = *operand(index).producer();
  const Imported& made = importer_.Of(producer);
  if (made.padded_convolution != nullptr && made.padded_convolution != &node_) {
    RefuseInput("unknown-input", index,
                fmt::format("OpenCV merges {} into the convolution {}, so no other node can read "
                            "it; give this node a copy of it",
                            Name(index), Quoted(made.padded_convolution->name())));
  }
  if (!Since({4, 3}) && !importer_.setup().is_binary) CheckOrder(index);
  if (made.padded_convolution == nullptr) CheckPort(index);
  return made.blob;
}

Blob Layer::Image(size_t index) {
  Blob blob = Data(index);
  if (blob.dims.empty()) blob.dims = blob.is_input ? importer_.image() : std::vector<Dim>(4);
  Require(blob.rank() == 4, {index}, [&] {
    return fmt::format("{} needs an image, of rank 4, but {} is {}", op(), Name(index),
                       Describe(blob));
  });
  return {.dims = std::move(blob.dims), .is_image = WrittenLayout(node_) != Layout::kNchw};
}

const Weight* Layer::Constant(size_t index, std::string_view role) {
  RefuseIfControl(index);
  const Operand& input = operand(index);
  if (!input.is_constant()) {
    if (importer_.Of(*input.producer()).has_fault) throw Stop();
    RefuseInput("misplaced-constant", index,
                fmt::format("{} takes {} from input {}, which must be a constant, but {} is a {}",
                            op(), role, index, Name(index), Printable(input.producer()->op())));
  }
  if (input.source->index > 0) {
    Refuse({.code = "output-index",
            .input = input.written,
            .message = fmt::format("{} is a constant, so there is no output {}",
                                   Quoted(input.source->symbol->name()), input.source->index),
            .replacement = std::string(input.written->symbol->name())});
  }
  return input.constant;
}

const Weight* Layer::Floats(size_t index, std::string_view role) {
  const Weight* weight = Constant(index, role);
  if (weight != nullptr && weight->dtype != DataType::kFloat && weight->dtype != DataType::kHalf &&
      weight->dtype != DataType::kDouble) {
    RefuseInput("type-mismatch", index,
                fmt::format("{} needs floats for {}, but {} is {}", op(), role, Name(index),
                            ShortDataTypeName(weight->dtype)));
  }
  return weight;
}

const Weight* Layer::FloatTensor(size_t index, std::string_view role) {
  const Weight* weight = Floats(index, role);
  if (weight == nullptr) return nullptr;
  Require(Shape{.unknown_rank = false, .dims = weight->dims}.element_count() == weight->value_count,
          {index}, [&] {
            return fmt::format("{} has the shape {} but lists {}, and OpenCV does not repeat one",
                               Name(index), DimsText(weight->dims),
                               Counted(weight->value_count, "value"));
          });
  return weight;
}

std::optional<std::vector<int64_t>> Layer::Integers(size_t index, std::string_view role) {
  const Weight* weight = Constant(index, role);
  if (weight == nullptr) return std::nullopt;
  if (weight->dtype != DataType::kInt32) {
    RefuseInput("type-mismatch", index,
                fmt::format("{} needs int32 for {}, but {} is {}", op(), role, Name(index),
                            ShortDataTypeName(weight->dtype)));
  }
  if (weight->integers.empty()) return std::nullopt;
  return weight->integers;
}

std::optional<int64_t> Layer::Axis(size_t index, const Blob& blob) {
  const std::optional<std::vector<int64_t>> values = Integers(index, "its axis");
  if (operand(index).constant != nullptr && operand(index).constant->has_content) {
    // OpenCV then reads stray memory, which in recent builds can pass for an axis.
    Refuse({.code = "type-mismatch",
            .level = Since({4, 13}) ? Fault::Level::kSuspect : Fault::Level::kRefused,
            .input = operand(index).written,
            .message = fmt::format(
                "OpenCV reads an axis from `int_val`, but {} has `tensor_content`", Name(index))});
  }
  if (!values || layout() == Layout::kNdhwc) return std::nullopt;
  int64_t axis = values->front();
  const auto need_below = [&](int64_t rank) {
    Require(axis >= -rank && axis < rank, {index}, [&] {
      return fmt::format("{} has no axis {} in a tensor of rank {}", op(), values->front(), rank);
    });
    if (axis < 0) axis += rank;
  };
  if (layout() == Layout::kNhwc) {
    need_below(4);
    axis = axis == 0 ? 0 : axis % 3 + 1;
  }
  if (blob.rank() > 0) need_below(blob.rank());
  return axis;
}

size_t Layer::CountConstants() {
  if (std::ranges::count(result_.operands, Operand::Kind::kBroken, &Operand::kind) > 0)
    throw Stop();
  return std::ranges::count_if(result_.operands, &Operand::is_constant);
}

size_t Layer::OnlyConstant(std::string_view role) {
  if (CountConstants() == 0) Constant(1, role);
  std::optional<size_t> found;
  for (size_t i = 0; i < size(); ++i) {
    if (!operand(i).is_constant()) continue;
    if (found) {
      // One of the two may be a misspelt node, which only the weights can tell.
      if (operand(*found).kind == Operand::Kind::kAssumedConstant && *found == 0) throw Stop();
      RefuseInput("misplaced-constant", *found == 0 ? 0 : i,
                  fmt::format("{} takes one constant, {}, but both {} and {} are constants", op(),
                              role, Name(*found), Name(i)));
    }
    found = i;
  }
  return found.value_or(1);
}

std::vector<const Node*> Layer::Users(std::string_view op) const {
  std::vector<const Node*> users = result_.users;
  std::erase_if(users, [&](const Node* user) { return user->op() != op; });
  return users;
}

int64_t Layer::Int(std::string_view name) const {
  return Attr(name) != nullptr ? node_.type->Int(name).value_or(0) : 0;
}

bool Layer::Bool(std::string_view name) const {
  return Attr(name) != nullptr && node_.type->Bool(name).value_or(false);
}

std::string_view Layer::String(std::string_view name) const {
  return Attr(name) != nullptr ? node_.type->String(name).value_or("") : "";
}

std::span<const int64_t> Layer::IntList(std::string_view name) const {
  const AttrValue* value = Attr(name);
  return value != nullptr && value->is_list ? value->ints() : std::span<const int64_t>();
}

void Layer::NeedAttrs(std::initializer_list<std::string_view> names) {
  std::vector<std::string> missing;
  for (const std::string_view name : names) {
    if (Attr(name) == nullptr) missing.push_back(Quoted(name));
  }
  if (missing.empty()) return;
  Refuse({.code = "missing-attr",
          .message = fmt::format("OpenCV's {} needs attr{} {}", op(), missing.size() > 1 ? "s" : "",
                                 Joined(missing))});
}

void Layer::CheckDataFormat() {
  if (WrittenLayout(node_)) return;
  const std::optional<std::string_view> format = node_.type->String("data_format");
  if (!format) RefuseAttr("attr-type", "data_format", "\"data_format\" must be one string");
  RefuseAttr("attr-value", "data_format",
             fmt::format("OpenCV has no data format {}; it takes NHWC, NCHW, NDHWC, channels_last "
                         "and channels_first",
                         Quoted(*format)),
             *format == "nchw" ? "NCHW" : "NHWC");
}

void Layer::Refuse(Fault fault) {
  fault.node = &node_;
  importer_.Add(std::move(fault));
  throw Stop();
}

void Layer::Warn(Fault fault) {
  fault.node = &node_;
  fault.level = Fault::Level::kSuspect;
  importer_.Add(std::move(fault));
}

void Layer::RefuseInput(std::string_view code, size_t index, std::string message) {
  Refuse({.code = code, .input = operand(index).written, .message = std::move(message)});
}

void Layer::RefuseAttr(std::string_view code, std::string_view attr, std::string message,
                       std::string_view replacement) {
  Refuse({.code = code,
          .attr = attr,
          .message = std::move(message),
          .replacement = std::string(replacement)});
}

void Layer::Require(Fit fit, std::initializer_list<size_t> inputs,
                    const std::function<std::string()>& message) {
  if (fit == Fit::kPossible) return;
  Fault fault{
      .code = "shape-mismatch", .input = operand(*inputs.begin()).written, .message = message()};
  if (quoted_example_) {
    fault.message += fmt::format("; that is for a {} image, and {}",
                                 Dim::ExampleSize(importer_.declared_image()),
                                 fit == Fit::kNever           ? "no other size fits"
                                 : fit == Fit::kNotAsDeclared ? "the Placeholder declares that size"
                                                              : "only a tiny one fits");
  }
  for (const size_t index : inputs) fault.related.push_back(operand(index).source);
  // A later layer may have a fault that no image size avoids, so the import goes on.
  if (fit == Fit::kNever) Refuse(std::move(fault));
  if (!importer_.has_size_warning) Warn(std::move(fault));
  importer_.has_size_warning = true;
  quoted_example_ = false;
}

std::string Layer::Describe(const Blob& blob) {
  std::vector<int64_t> dims;
  for (const Dim& dim : blob.InTensorFlowOrder()) {
    quoted_example_ |= dim.varies() && !dims.empty();
    dims.push_back(dim.example());
  }
  return DimsText(dims);
}

std::string Layer::Number(const Dim& dim) {
  quoted_example_ |= dim.varies();
  return dim.example() > 0 ? fmt::format("{}", dim.example()) : "?";
}

void Layer::ReportControlInputs() {
  for (const Reference& input : node_.inputs()) {
    if (!input.is_control() || &input == refused_control_) continue;
    // OpenCV's own scripts leave control inputs that name no node after a layer's weights.
    importer_.Add(
        {.code = "control-input-order",
         .level = input.symbol->is_defined() ? Fault::Level::kSuspect : Fault::Level::kHarmless,
         .node = &node_,
         .input = &input,
         .message = "OpenCV reads a control input as one more data input; remove it"});
  }
}

}  // namespace graphdef::opencv
