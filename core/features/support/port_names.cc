#include "core/features/support/port_names.h"

#include <fmt/core.h>

#include "core/graph/calls.h"

namespace graphdef {
namespace {

std::string NameAmong(std::span<const ArgDef> args, const Ports& ports, int64_t position,
                      int64_t count) {
  if (ports.known) {
    const ArgRange* arg = ports.ArgAt(position);
    if (arg == nullptr) return "";
    if (!arg->def->is_list() || count != 1) return std::string(arg->def->name);
    return fmt::format("{}[{}]", arg->def->name, position - arg->begin);
  }
  // List lengths are unknown, so positions map to arguments only up to the first list argument.
  for (const ArgDef& arg : args) {
    if (position-- == 0) return std::string(arg.name);
    if (arg.is_list()) break;
  }
  return "";
}

}  // namespace

PortNames::PortNames(const Node& node) : type_(*node.type) {
  if (!type_.has_func_attrs) return;
  const std::string_view op = node.op();
  std::string_view attr;
  if (IsPartitionedCall(op)) {
    attr = "f";
  } else if (op == "While" || op == "StatelessWhile") {
    attr = "body";
  } else if (op == "If" || op == "StatelessIf") {
    attr = "then_branch";
    first_passed_ = 1;
  } else if (op == "Case" || op == "StatelessCase") {
    attr = "branches";
    first_passed_ = 1;
  }
  const AttrValue* value = attr.empty() ? nullptr : type_.FindWritten(attr);
  if (value == nullptr || value->funcs().empty()) return;
  callee_ = node.scope->graph->FindFunction(value->funcs().front().name);
}

std::string PortNames::Input(int64_t position, int64_t count) const {
  if (callee_ != nullptr && position >= first_passed_) {
    std::string name =
        NameAmong(callee_->signature.inputs, callee_->arguments, position - first_passed_, count);
    if (!name.empty()) return count > 1 ? name + "..." : name;
  }
  return type_.op != nullptr ? NameAmong(type_.op->inputs, type_.inputs, position, count) : "";
}

std::string PortNames::Output(int64_t port) const {
  if (callee_ != nullptr) {
    std::string name = NameAmong(callee_->signature.outputs, callee_->results, port, 1);
    if (!name.empty()) return name;
  }
  return type_.op != nullptr ? NameAmong(type_.op->outputs, type_.outputs, port, 1) : "";
}

}  // namespace graphdef
