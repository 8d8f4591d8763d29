#include "core/cost/scopes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

namespace graphdef::cost {
namespace {

std::string_view NameScopeOf(const Node& node) {
  return node.name().substr(0, node.name().rfind('/') + 1);
}

struct ScopeTree {
  struct Item {
    ScopeCost cost;
    std::vector<size_t> children;
  };
  std::vector<Item> items = {{}};  // the first is the root
};

ScopeTree BuildTree(const Cost& cost, int depth) {
  ScopeTree tree;
  std::map<std::string, size_t, std::less<>> index;
  // The second pass adds the activations of the other nodes to the scopes that the first has made.
  for (const bool with_share : {true, false}) {
    for (const auto& [node, call, amount] : cost.nodes) {
      if (amount.has_share() != with_share) continue;
      const std::string path = PathOf(cost, *node, call);
      size_t parent = 0;
      size_t end = 0;
      for (int level = 1; level <= depth && end != std::string::npos; ++level) {
        end = path.find('/', end + 1);
        const std::string_view name = std::string_view(path).substr(0, end);
        auto entry = index.find(name);
        if (entry == index.end()) {
          if (!with_share) break;
          entry = index.emplace(name, tree.items.size()).first;
          tree.items[parent].children.push_back(entry->second);
          tree.items.push_back({{std::string(name), level, {}, node}, {}});
        }
        parent = entry->second;
        tree.items[parent].cost.amount += amount;
      }
    }
  }
  return tree;
}

}  // namespace

// The name of a calling node is generated, so only its scope is kept. TensorFlow often repeats that
// scope in the names of a loop's or a branch's nodes.
std::string PathOf(const Cost& cost, const Node& node, uint32_t call) {
  std::string path(node.name());
  for (; call != 0; call = cost.calls[call].parent) {
    const std::string_view scope = NameScopeOf(*cost.calls[call].caller);
    if (!path.starts_with(scope)) path.insert(0, scope);
  }
  return path;
}

std::vector<ScopeCost> CostByScope(const Cost& cost, int depth) {
  ScopeTree tree = BuildTree(cost, depth);
  std::vector<ScopeCost> scopes;
  for (std::vector<size_t> pending = {0}; !pending.empty();) {
    ScopeTree::Item& item = tree.items[pending.back()];
    pending.pop_back();
    if (item.cost.first != nullptr) scopes.push_back(std::move(item.cost));
    pending.insert(pending.end(), item.children.rbegin(), item.children.rend());
  }
  return scopes;
}

int LayerDepth(const Cost& cost) {
  std::optional<std::string> common;
  for (const auto& [node, call, amount] : cost.nodes) {
    if (!amount.has_share()) continue;
    const std::string path = PathOf(cost, *node, call);
    if (!common) common = path;
    common->erase(std::ranges::mismatch(*common, path).in1, common->end());
  }
  return 1 + static_cast<int>(std::ranges::count(common.value_or(""), '/'));
}

std::string WithCommas(int64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
  return text;
}

std::string CountText(int64_t count, bool is_partial) {
  if (!is_partial) return WithCommas(count);
  return count > 0 ? "at least " + WithCommas(count) : "unknown";
}

std::string BytesText(int64_t bytes, bool is_partial) {
  if (is_partial && bytes == 0) return "unknown";
  constexpr auto kUnits = std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB"});
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{}{:.{}f} {}", is_partial ? "at least " : "", size, unit > 0 ? 1 : 0,
                     kUnits[unit]);
}

std::string PercentText(int64_t part, int64_t total, bool is_partial) {
  if (is_partial || total == 0 || part == 0) return "";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(total);
  if (percent < 1) return "<1%";
  return percent > 99 && part < total ? ">99%" : fmt::format("{:.0f}%", percent);
}

std::string ShareText(const Amount& share, const Amount& total) {
  std::string text;
  const auto add = [&](std::string_view noun, int64_t Amount::*count, bool Amount::*partial) {
    if (share.*count == 0 && !(share.*partial)) return;
    const std::string percent = PercentText(share.*count, total.*count, total.*partial);
    text += fmt::format("{}{} {}{}{}", text.empty() ? "" : ", ",
                        CountText(share.*count, share.*partial), noun, share.*count == 1 ? "" : "s",
                        percent.empty() ? "" : " (" + percent + ")");
  };
  add("parameter", &Amount::parameters, &Amount::partial_parameters);
  add("multiply-add", &Amount::multiply_adds, &Amount::partial_multiply_adds);
  return text;
}

}  // namespace graphdef::cost
