// The state of one release's import of a graph: what each input stands for once Identity nodes are
// gone, and what each node has become.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/opencv/dim.h"
#include "core/opencv/net.h"

namespace graphdef::opencv {

// The layout that OpenCV believes TensorFlow's tensor to have. Its own blobs are always NCHW.
enum class Layout : uint8_t { kUnknown, kNhwc, kNchw, kNdhwc, kPlanar };

// Returns the layout that a node's `data_format` names, or nullopt if OpenCV refuses the value.
std::optional<Layout> WrittenLayout(const Node& node);

struct Blob {
  std::vector<Dim> dims;  // In OpenCV's order. Empty if the rank is unknown.
  // True if TensorFlow has the channels last, and OpenCV has moved them to axis 1.
  bool is_image = false;
  // True if the blob has the shape of the net's input, whose rank is up to the program.
  bool is_input = false;

  int64_t rank() const { return std::ssize(dims); }
  std::vector<Dim> InTensorFlowOrder() const;
};

struct Operand {
  enum class Kind : uint8_t {
    kData,
    kConstant,
    kAssumedConstant,  // No node has the name, and the weights are not at hand.
    kControl,
    kBroken,  // The input or its node has a fault that is reported elsewhere.
  };

  Kind kind = Kind::kBroken;
  const Reference* written = nullptr;
  const Reference* source = nullptr;  // The input that is left once Identity nodes are skipped.
  const Weight* constant = nullptr;   // Null if it is no constant, or its value is not at hand.

  bool is_constant() const { return kind == Kind::kConstant || kind == Kind::kAssumedConstant; }
  const Node* producer() const { return kind == Kind::kData ? source->target() : nullptr; }
};

// What the importer has made of a node.
struct Imported {
  std::vector<Operand> operands;
  std::vector<const Node*> users;  // With an entry for each input that reads the node.
  size_t bias_add_users = 0;
  size_t add_users = 0;
  std::set<int32_t> ports_read;
  Blob blob;
  int64_t outputs = 0;  // The number of outputs, or 0 if it is unknown.
  bool has_fault = false;
  // The layer that this node became a part of, as a BiasAdd does of its convolution.
  const Node* merged_into = nullptr;
  // Set for a Pad or a SpaceToBatchND that becomes a part of the convolution after it.
  const Node* padded_convolution = nullptr;
  int64_t dilation_height = 1;
  int64_t dilation_width = 1;
};

class Importer {
 public:
  Importer(const Scope& scope, const Setup& setup, const Release& release)
      : scope_(scope), setup_(setup), release_(release), nodes_(scope.nodes.size()) {}

  Net Run(const NodeOrder& order, const Interrupt& interrupt);

  const Setup& setup() const { return setup_; }
  const Release& release() const { return release_; }
  Imported& Of(const Node& node) { return nodes_[node.position]; }
  Layout& LayoutOf(const Symbol& symbol) { return layouts_[&symbol]; }
  // Returns the layout of the layer that an input reads.
  Layout LayoutOf(const Operand& operand);
  Fault& Add(Fault fault) { return net_.faults.emplace_back(std::move(fault)); }

  // Returns the blob of a Placeholder. Only the first one's size is followed through the net.
  Blob InputBlob(const Node& placeholder);
  const std::vector<Dim>& image() const { return image_; }  // The dims of an NCHW input.
  const DeclaredImage& declared_image() const { return declared_image_; }

  // Returns false if no Placeholder declares all its dimensions after the batch.
  bool may_declare_shape() const { return may_declare_shape_; }

  // One wrong size upsets every later layer, so only the first that it upsets is reported.
  bool has_size_warning = false;

 private:
  bool IsBypassed(const Node& node) const;
  Operand Resolve(const Reference& input);
  void ReadConstant(const Node& node);
  void PropagateLayoutToInputs(const Node& node);
  Layout PredictLayout(const Node& node);
  void Import(const Node& node);
  void RecordShape(const Node& node);
  void AllowForSubgraphFusion();

  const Scope& scope_;
  const Setup& setup_;
  const Release& release_;
  std::vector<Imported> nodes_;  // Indexed by Node::position.
  std::unordered_map<const Node*, Operand> constants_;
  std::deque<Weight> text_constants_;
  std::unordered_map<const Symbol*, Layout> layouts_;
  std::vector<Dim> image_;
  DeclaredImage declared_image_;
  bool may_declare_shape_ = false;
  Net net_;
};

}  // namespace graphdef::opencv
