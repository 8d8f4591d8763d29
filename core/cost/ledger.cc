#include "core/cost/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "core/graph/fetches.h"
#include "core/text/quote.h"

namespace graphdef::cost {
namespace {

constexpr size_t kListedActivations = 10;
// Each VarHandleOp with this `shared_name` makes a variable of its own.
constexpr std::string_view kAnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

// Integer constants are shapes, axes and indices far more often than weights.
bool CanHoldWeights(DataType dtype) {
  return dtype != DataType::kInt32 && dtype != DataType::kInt64 && dtype != DataType::kBool &&
         dtype != DataType::kString && dtype != DataType::kResource;
}

// Keras keeps the state of its random numbers in variables, and does not count them.
bool IsSeedState(const Node& node) {
  return node.name().find("seed_generator_state") != std::string_view::npos;
}

}  // namespace

int64_t SaturatedSum(int64_t a, int64_t b) { return a > INT64_MAX - b ? INT64_MAX : a + b; }

int64_t SaturatedProduct(int64_t a, int64_t b) {
  return b > 0 && a > INT64_MAX / b ? INT64_MAX : a * b;
}

Ledger::Ledger(Cost& cost) : cost_(cost) { cost_.calls.emplace_back(); }

uint32_t Ledger::CallFrom(Site caller) {
  const auto [entry, is_new] =
      calls_.try_emplace({caller.call, caller.node}, static_cast<uint32_t>(cost_.calls.size()));
  if (is_new) cost_.calls.push_back({caller.node, caller.call});
  return entry->second;
}

int32_t Ledger::Reason(const Node& cause, std::string message, std::string shape_of) {
  const auto [entry, is_new] =
      reasons_.try_emplace({&cause, message}, static_cast<int32_t>(cost_.unknowns.size()));
  if (is_new) cost_.unknowns.push_back({&cause, std::move(message), 0, std::move(shape_of)});
  return entry->second;
}

int32_t Ledger::Declare(const Node& node, DataType dtype, const shapes::Dims& shape) {
  const auto next = static_cast<int32_t>(stored_.size());
  const bool is_variable = IsVariableOp(node.op());
  const std::string_view name = node.type->String("shared_name").value_or("");
  const std::string_view container = node.type->String("container").value_or("");
  const int32_t id = is_variable && !name.empty() && name != kAnonymousName
                         ? by_shared_name_.try_emplace({container, name}, next).first->second
                         : by_node_.try_emplace(&node, next).first->second;
  if (id == next) stored_.push_back({.weight = {&node, dtype, shape}, .is_variable = is_variable});
  return id;
}

void Ledger::Describe(int32_t weight, DataType dtype, const shapes::Dims& shape) {
  if (weight == kNone || stored_[weight].weight.node->op() == "VarHandleOp") return;
  Stored& stored = stored_[weight];
  stored.is_variable = true;
  stored.weight.dtype = dtype;
  stored.weight.shape = Merged(stored.weight.shape, shape).value_or(shape);
}

void Ledger::MarkFrozen(int32_t weight) {
  if (weight != kNone) stored_[weight].is_variable = true;
}

void Ledger::MarkOperand(int32_t weight) {
  if (weight != kNone) stored_[weight].is_operand = true;
}

void Ledger::Read(int32_t weight, Site reader) {
  if (weight == kNone || stored_[weight].reader.node != nullptr) return;
  stored_[weight].reader = reader;
  IndexOf(reader);  // Cost::nodes is in the order in which they run.
}

void Ledger::MayReadMore(Site site, int32_t reason) {
  Amount& amount = AmountAt(site);
  amount.partial_parameters = amount.partial_bytes = true;
  Blame(site, reason);
}

void Ledger::Produce(Site site, int64_t port, DataType dtype, const Shape& shape, int64_t bytes) {
  const uint32_t index = IndexOf(site);
  Amount& amount = cost_.nodes[index].amount;
  if (bytes < 0) amount.partial_activations = true;
  if (bytes <= amount.largest_activation) return;
  amount.largest_activation = bytes;
  largest_outputs_[index] = {port, dtype, shape};
}

std::optional<int64_t> Ledger::Sum(size_t begin, size_t end) const {
  int64_t sum = 0;
  for (const Work& work : std::span(charges_).subspan(begin, end - begin)) {
    if (work.reason != kNone) return std::nullopt;
    sum = SaturatedSum(sum, work.multiply_adds);
  }
  return sum;
}

void Ledger::Scale(size_t begin, size_t end, int64_t factor) {
  for (Work& work : std::span(charges_).subspan(begin, end - begin)) {
    work.multiply_adds = SaturatedProduct(work.multiply_adds, factor);
    if (factor == 0) work.reason = kNone;
  }
}

void Ledger::MakeUnknown(size_t begin, size_t end, int32_t reason) {
  for (Work& work : std::span(charges_).subspan(begin, end - begin)) {
    if (work.reason == kNone && work.multiply_adds > 0) work = {work.site, 0, reason};
  }
}

uint32_t Ledger::IndexOf(Site site) {
  if (site.call == 0) top_level_.resize(site.node->scope->nodes.size());
  uint32_t& slot = site.call == 0 ? top_level_[site.node->position]
                                  : in_calls_[uint64_t{site.call} << 32 | site.node->id];
  if (slot == 0) {
    cost_.nodes.push_back({.node = site.node, .call = site.call});
    largest_outputs_.emplace_back();
    slot = static_cast<uint32_t>(cost_.nodes.size());
  }
  return slot - 1;
}

void Ledger::Blame(Site site, int32_t reason) {
  if (blamed_.emplace(reason, IndexOf(site)).second) ++cost_.unknowns[reason].nodes;
}

// Where variables, frozen or not, tell weights from other constants, a constant counts only as an
// operand. In a graph that has lost all trace of them, every array of real numbers counts.
void Ledger::CloseWeights() {
  std::erase_if(stored_, [](const Stored& stored) {
    return stored.reader.node == nullptr || IsSeedState(*stored.weight.node);
  });
  const bool has_variables = std::ranges::any_of(stored_, &Stored::is_variable);
  for (Stored& stored : stored_) {
    const auto& [node, dtype, shape] = stored.weight;
    const int64_t elements = std::max<int64_t>(shape.count(), 0);
    const int64_t bytes = SaturatedProduct(elements, ElementSize(dtype));
    const bool is_array = shape.rank() != 0 && CanHoldWeights(dtype);
    if (!stored.is_variable && !(is_array && (stored.is_operand || !has_variables))) {
      cost_.constant_bytes = SaturatedSum(cost_.constant_bytes, bytes);
      continue;
    }
    AmountAt(stored.reader) += {.parameters = elements, .bytes = bytes};
    if (shape.count() < 0) {
      MayReadMore(stored.reader, Reason(*node, fmt::format("the weight {} has the shape {}",
                                                           Quoted(node->name()), ToString(shape))));
    } else if (ElementSize(dtype) == 0) {
      AmountAt(stored.reader).partial_bytes = true;
      Blame(stored.reader,
            Reason(*node, fmt::format("the elements of the weight {} have no fixed size",
                                      Quoted(node->name()))));
    }
    cost_.weights.push_back(std::move(stored.weight));
  }
}

void Ledger::ListActivations() {
  const auto bytes_of = [&](size_t index) { return cost_.nodes[index].amount.largest_activation; };
  std::vector<size_t> order(cost_.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  const size_t count = std::min(order.size(), kListedActivations);
  std::ranges::partial_sort(order, order.begin() + static_cast<ptrdiff_t>(count), {},
                            [&](size_t index) { return std::pair(-bytes_of(index), index); });
  for (const size_t index : std::span(order).first(count)) {
    if (bytes_of(index) == 0) break;
    const Output& output = largest_outputs_[index];
    cost_.activations.push_back({cost_.nodes[index].node, cost_.nodes[index].call, output.port,
                                 output.dtype, shapes::Dims(output.shape), bytes_of(index)});
  }
}

void Ledger::Close() {
  for (const auto& [site, multiply_adds, reason] : charges_) {
    AmountAt(site) += {.multiply_adds = multiply_adds, .partial_multiply_adds = reason != kNone};
    if (reason != kNone) Blame(site, reason);
  }
  CloseWeights();
  ListActivations();
  std::erase_if(cost_.unknowns, [](const Unknown& unknown) { return unknown.nodes == 0; });
  for (const auto& [node, call, amount] : cost_.nodes) {
    cost_.total += amount;
    if (!amount.has_share()) continue;
    cost_.shares[node] += amount;
    for (uint32_t outer = call; outer != 0; outer = cost_.calls[outer].parent) {
      cost_.shares[cost_.calls[outer].caller] += amount;
    }
  }
}

}  // namespace graphdef::cost
