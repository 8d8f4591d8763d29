// One node while it is imported: its inputs and attrs as OpenCV reads them, and its output.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/opencv/importer.h"

namespace graphdef::opencv {

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices);

// A method that finds a fault records it and throws Stop, so a node has at most one. An input that
// is at fault elsewhere throws Stop too, and records nothing.
class Layer {
 public:
  struct Stop {};
  static constexpr size_t kAnyNumber = SIZE_MAX;

  Layer(Importer& importer, const Node& node)
      : importer_(importer), node_(node), result_(importer.Of(node)) {}

  Importer& importer() { return importer_; }
  const Node& node() const { return node_; }
  std::string_view op() const { return node_.op(); }
  bool Since(Version version) const { return importer_.release().version >= version; }
  Layout& layout() { return importer_.LayoutOf(*node_.symbol); }
  Imported& result() { return result_; }
  void SetOutput(Blob blob, int64_t count = 1);

  // Inputs. Control inputs count, as they do for OpenCV.
  size_t size() const { return result_.operands.size(); }
  const Operand& operand(size_t index) const { return result_.operands[index]; }
  std::string Name(size_t index) const;  // Quoted, as the node writes it.
  // `roles` lists the inputs, as in "the data and a kernel".
  void NeedInputs(size_t least, size_t most, std::string_view roles);
  Blob Data(size_t index);
  // Like Data, but the blob must have rank 4.
  Blob Image(size_t index);
  // Each returns null or nullopt if the constant's value is not at hand. `role` is a phrase such as
  // "its kernel".
  const Weight* Constant(size_t index, std::string_view role);
  const Weight* Floats(size_t index, std::string_view role);
  // Like Floats, but the tensor must list all its values.
  const Weight* FloatTensor(size_t index, std::string_view role);
  std::optional<std::vector<int64_t>> Integers(size_t index, std::string_view role);
  // Returns the axis of OpenCV's blob that the constant names. It is negative only if the blob's
  // rank is unknown.
  std::optional<int64_t> Axis(size_t index, const Blob& blob);
  size_t CountConstants();
  // Returns the index of the one constant among the inputs, of which there are at least two.
  size_t OnlyConstant(std::string_view role);
  std::vector<const Node*> Users(std::string_view op) const;

  // Attrs. OpenCV knows no defaults of TensorFlow's, and reads a value of another type as zero.
  const AttrValue* Attr(std::string_view name) const { return node_.type->FindWritten(name); }
  int64_t Int(std::string_view name) const;
  bool Bool(std::string_view name) const;
  std::string_view String(std::string_view name) const;
  std::span<const int64_t> IntList(std::string_view name) const;
  void NeedAttrs(std::initializer_list<std::string_view> names);
  void CheckDataFormat();

  // Faults.
  [[noreturn]] void Refuse(Fault fault);
  void Warn(Fault fault);  // OpenCV goes on, and so does the caller.
  [[noreturn]] void RefuseInput(std::string_view code, size_t index, std::string message);
  [[noreturn]] void RefuseAttr(std::string_view code, std::string_view attr, std::string message,
                               std::string_view replacement = "");
  // Reports a shape mismatch on the first of `inputs`, unless `fit` is kPossible. `message` is
  // called only then, and may use Describe and Number.
  void Require(Fit fit, std::initializer_list<size_t> inputs,
               const std::function<std::string()>& message);
  void Require(bool holds, std::initializer_list<size_t> inputs,
               const std::function<std::string()>& message) {
    Require(holds ? Fit::kPossible : Fit::kNever, inputs, message);
  }
  std::string Describe(const Blob& blob);
  std::string Number(const Dim& dim);
  // Reports the control inputs that did not make OpenCV refuse the node.
  void ReportControlInputs();

 private:
  void RefuseIfControl(size_t index);
  void CheckOrder(size_t index);
  void CheckPort(size_t index);

  Importer& importer_;
  const Node& node_;
  Imported& result_;
  const Reference* refused_control_ = nullptr;
  bool quoted_example_ = false;  // A message has a number that holds for one image size only.
};

std::string DimsText(std::span<const int64_t> dims);

}  // namespace graphdef::opencv
