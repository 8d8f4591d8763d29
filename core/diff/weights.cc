#include "core/diff/weights.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/checkpoint/key.h"
#include "core/diff/hashing.h"
#include "core/diff/names.h"
#include "core/graph/model.h"
#include "core/schema/attr_equality.h"
#include "core/schema/tensor_statistics.h"
#include "core/text/quote.h"

namespace graphdef::diff {
namespace {

constexpr int64_t kElementsAtOnce = 1 << 15;

// Hands out the elements of a weight in order, encoded as in `tensor_content`.
class WeightReader {
 public:
  explicit WeightReader(const Weight& weight) : weight_(weight), width_(ElementSize(weight.dtype)) {
    if (weight.checkpoint != nullptr) return;
    const Node& node = *weight.node;
    const Tree tree = node.scope->model->document().Parse(*node.block, {.collapse_runs = false});
    constant_ =
        CanonicalElements(tree.field().Entry("attr", "value").Child("value").Child("tensor"));
  }

  // After this many elements, the last one repeats.
  int64_t written() const {
    return weight_.checkpoint != nullptr ? INT64_MAX : std::ssize(constant_) / width_;
  }

  // Returns false if the checkpoint cannot be read.
  bool Read(int64_t count, std::string& bytes) {
    const size_t size = count * width_;
    if (weight_.checkpoint == nullptr) {
      if (written() == 0) return false;
      bytes.assign(constant_, std::min(position_, constant_.size()), size);
      while (bytes.size() < size) bytes.append(constant_, constant_.size() - width_);
      position_ += size;
      return true;
    }
    bytes.resize(size);
    for (std::span<char> rest = bytes; !rest.empty();) {
      if (part_ == weight_.parts.size() || weight_.checkpoint->index.big_endian) return false;
      const StoredTensor& part = *weight_.parts[part_];
      const std::span<char> piece = rest.first(std::min(rest.size(), part.size - position_));
      if (!weight_.checkpoint->Holds(part) ||
          !weight_.checkpoint->read(part.shard, part.offset + position_, piece)) {
        return false;
      }
      rest = rest.subspan(piece.size());
      position_ += piece.size();
      if (position_ == part.size) {
        ++part_;
        position_ = 0;
      }
    }
    return true;
  }

 private:
  const Weight& weight_;
  int64_t width_;
  std::string constant_;
  size_t part_ = 0;
  size_t position_ = 0;
};

std::optional<Distance> DistanceBetween(const Weight& before, const Weight& after,
                                        const Interrupt& interrupt) {
  const std::optional<int64_t> count = before.shape.element_count();
  if (!count || !HasStatistics(before.dtype)) return std::nullopt;
  WeightReader old_reader(before);
  WeightReader new_reader(after);
  const int64_t distinct = std::min(*count, std::max(old_reader.written(), new_reader.written()));
  const size_t width = ElementSize(before.dtype);
  Distance distance{.elements = *count};
  double old_squares = 0;
  double difference_squares = 0;
  std::string old_bytes;
  std::string new_bytes;
  for (int64_t done = 0; done < distinct; done += kElementsAtOnce) {
    interrupt.Poll();
    const int64_t size = std::min(kElementsAtOnce, distinct - done);
    if (!old_reader.Read(size, old_bytes) || !new_reader.Read(size, new_bytes)) return std::nullopt;
    const std::vector<double> olds = NumbersOf(before.dtype, old_bytes);
    const std::vector<double> news = NumbersOf(before.dtype, new_bytes);
    for (int64_t i = 0; i < size; ++i) {
      const int64_t times = done + i + 1 == distinct ? *count - distinct + 1 : 1;
      const bool was_finite = std::isfinite(olds[i]);
      if (was_finite) old_squares += olds[i] * olds[i] * static_cast<double>(times);
      const double difference = std::abs(news[i] - olds[i]);
      // The bytes decide for NaNs, for -0 and for integers that a double rounds.
      if (!(difference > 0) &&
          old_bytes.compare(i * width, width, new_bytes, i * width, width) == 0)
        continue;
      distance.changed += times;
      if (was_finite && !std::isfinite(news[i])) distance.no_longer_finite += times;
      if (!std::isfinite(difference)) continue;
      distance.largest = std::max(distance.largest, difference);
      difference_squares += difference * difference * static_cast<double>(times);
    }
  }
  const double relative = std::sqrt(difference_squares / old_squares);
  if (std::isfinite(relative)) distance.relative = relative;
  return distance;
}

std::string DistanceText(const Distance& distance) {
  std::string text =
      fmt::format("{} of {} changed", distance.changed, Counted(distance.elements, "element"));
  if (distance.largest > 0) text += fmt::format(", by up to {:.3g}", distance.largest);
  if (distance.largest > 0 && distance.relative)
    text += fmt::format(" ({:.3g}% of the norm)", 100 * *distance.relative);
  if (distance.no_longer_finite > 0)
    text += fmt::format("; {} became NaN or infinite", distance.no_longer_finite);
  return text;
}

std::string TypeOfWeight(const Weight& weight) {
  return ShortDataTypeName(weight.dtype) + ToString(weight.shape);
}

std::optional<Place> PlaceOfWeight(const Weight& weight) {
  return weight.node != nullptr ? std::optional(PlaceOf(*weight.node)) : std::nullopt;
}

std::string NameOfKey(const std::string& key) {
  const std::optional<CheckpointKey> decoded = DecodeCheckpointKey(key);
  if (!decoded || decoded->slot) return key;
  const bool is_variable = decoded->attribute == "VARIABLE_VALUE";
  return PythonPath(decoded->object) + (is_variable ? "" : " " + decoded->attribute);
}

std::map<std::string_view, Weight> WeightsByKey(const Checkpoint& checkpoint) {
  std::map<std::string_view, Weight> weights;
  for (const auto& [key, tensor] : checkpoint.index.tensors) {
    // The keys of slices start with a zero byte.
    if (tensor.malformed || key.starts_with('\0') || key == "_CHECKPOINTABLE_OBJECT_GRAPH")
      continue;
    std::vector<const StoredTensor*> parts;
    for (const StoredPart& part : checkpoint.index.PartsOf(key)) parts.push_back(part.tensor);
    Weight& weight = weights[key] = StoredWeight(NameOfKey(key), checkpoint, std::move(parts));
    weight.shape = tensor.shape();
  }
  return weights;
}

}  // namespace

Weight StoredWeight(std::string name, const Checkpoint& checkpoint,
                    std::vector<const StoredTensor*> parts) {
  Weight weight{.name = std::move(name), .checkpoint = &checkpoint, .parts = std::move(parts)};
  std::erase(weight.parts, nullptr);
  // The index has a checksum of each tensor, so only those that differ need to be read.
  for (const StoredTensor* part : weight.parts) {
    weight.hash = Mix(Mix(weight.hash.value_or(0), part->size), part->checksum);
    weight.dtype = part->dtype;
    weight.shape = part->shape();
  }
  return weight;
}

ModelWeights::ModelWeights(const Graph& graph, const ModelFolder* folder,
                           const Interrupt& interrupt) {
  static const Checkpoint kNone;
  checkpoint_ = folder != nullptr && folder->checkpoint ? &*folder->checkpoint : &kNone;
  const Graph* const graphs[] = {&graph};
  restored_ = RestoredTensors(graphs, checkpoint_->index, interrupt);
  for (size_t i = 0; i < restored_.size(); ++i)
    by_variable_.emplace(restored_[i].entry.variable, i);
}

Weight ModelWeights::Of(const RestoredTensor& tensor) const {
  const CheckpointEntry& entry = tensor.entry;
  Weight weight =
      StoredWeight(entry.variable_name.empty() || entry.variable == nullptr ? NameOfKey(entry.key)
                                                                            : entry.variable_name,
                   *checkpoint_, tensor.parts);
  weight.node = entry.variable;
  if (weight.parts.empty()) weight.dtype = entry.dtype;
  if (weight.parts.size() != 1) weight.shape = entry.shape;
  return weight;
}

Weight ModelWeights::Of(const Node& node, AttrHasher& hasher) const {
  if (const auto found = by_variable_.find(&node); found != by_variable_.end())
    return Of(restored_[found->second]);
  Weight weight{.name = std::string(node.name()), .node = &node, .dtype = node.type->Type("dtype")};
  if (const Shape* shape = node.type->ShapeAttr("shape")) weight.shape = *shape;
  if (node.op() == "Const") {
    const Tensor& tensor = *node.type->TensorAttr("value");
    weight.dtype = tensor.dtype;
    weight.shape = {false, tensor.shape.dims};
    weight.hash = HashOf(node, hasher);
  }
  return weight;
}

std::optional<uint64_t> ModelWeights::HashOf(const Node& node, AttrHasher& hasher) const {
  if (node.op() != "Const")
    return by_variable_.contains(&node) ? Of(node, hasher).hash : std::nullopt;
  return hasher.HashOf(node, **std::ranges::find(node.type->attrs, "value", &Attr::name));
}

std::optional<Change> CompareWeights(const Weight& before, const Weight& after,
                                     const Interrupt& interrupt) {
  Change change{.area = Area::kWeights, .layer = std::string(NameScopeOf(after.name))};
  if (TypeOfWeight(before) != TypeOfWeight(after)) {
    change.kind = before.dtype != after.dtype ? "dtype" : "shape";
    change.message =
        fmt::format("{}: {} -> {}", Quoted(after.name), TypeOfWeight(before), TypeOfWeight(after));
  } else {
    // Keras draws the state of its random number generators anew for each model.
    const auto is_seed = [](const Weight& weight) {
      return weight.name.find("seed_generator_state") != std::string::npos;
    };
    if (!before.hash || !after.hash || before.hash == after.hash ||
        (is_seed(before) && is_seed(after))) {
      return std::nullopt;
    }
    change.kind = "values";
    change.distance = DistanceBetween(before, after, interrupt);
    // A constant and a variable are hashed in different ways.
    if (change.distance && change.distance->changed == 0) return std::nullopt;
    change.message =
        fmt::format("{} {}: {}", Quoted(after.name), TypeOfWeight(after),
                    change.distance ? DistanceText(*change.distance) : "the values changed");
  }
  change.old_place = PlaceOfWeight(before);
  change.new_place = PlaceOfWeight(after);
  return change;
}

Change LoneWeight(const Weight& weight, bool is_added) {
  Change change{.area = Area::kWeights, .kind = is_added ? "added" : "removed"};
  change.message = fmt::format("{} {} {}", change.kind, Quoted(weight.name), TypeOfWeight(weight));
  (is_added ? change.new_place : change.old_place) = PlaceOfWeight(weight);
  return change;
}

std::vector<Change> CompareCheckpoints(const Checkpoint& before, const Checkpoint& after,
                                       bool keys_may_move) {
  std::map<std::string_view, Weight> olds = WeightsByKey(before);
  std::map<std::string_view, Weight> news = WeightsByKey(after);
  std::multiset<std::optional<uint64_t>> left_over;
  std::erase_if(olds, [&](const auto& entry) {
    const auto same = news.find(entry.first);
    if (same != news.end() && same->second.hash == entry.second.hash &&
        TypeOfWeight(same->second) == TypeOfWeight(entry.second)) {
      return news.erase(entry.first) > 0;
    }
    left_over.insert(entry.second.hash);
    return false;
  });
  const auto take = [](auto& hashes, const Weight& weight) {
    const auto found = hashes.find(weight.hash);
    return found != hashes.end() && (hashes.erase(found), true);
  };
  if (keys_may_move) {
    std::erase_if(news, [&](const auto& entry) { return take(left_over, entry.second); });
    std::erase_if(olds, [&](const auto& entry) { return !take(left_over, entry.second); });
  }
  std::vector<Change> changes;
  for (const auto& [key, weight] : news) {
    const auto old = olds.extract(key);
    std::optional<Change> change =
        old ? CompareWeights(old.mapped(), weight, {}) : LoneWeight(weight, /*is_added=*/true);
    if (change) changes.push_back(std::move(*change));
  }
  for (const auto& [key, weight] : olds) changes.push_back(LoneWeight(weight, /*is_added=*/false));
  return changes;
}

}  // namespace graphdef::diff
