// The table that maps each op to its shape function.
#pragma once

#include <span>
#include <string_view>
#include <unordered_map>

#include "core/shapes/op_context.h"

namespace graphdef::shapes {

// The shape function of one or more ops. If it has both a pattern and code, the pattern runs first.
struct ShapeFunction {
  using Code = void (*)(OpContext&);

  constexpr ShapeFunction(const char* names, Code function) : ops(names), code(function) {}
  constexpr ShapeFunction(const char* names, const char* text, Code function = nullptr)
      : ops(names), pattern(text), code(function) {}

  void Run(OpContext& op) const;
  // Also applies the op's probed patterns, so a shape function need not repeat what they say.
  void RunWithProbed(OpContext& op) const;

  std::string_view ops;      // op names, separated by spaces
  std::string_view pattern;  // see pattern.h
  Code code = nullptr;
};
using ShapeFunctions = std::span<const ShapeFunction>;

std::span<const ShapeFunctions> AllFamilies();

using FunctionsByOp = std::unordered_map<std::string_view, const ShapeFunction*>;
FunctionsByOp IndexByOp(std::span<const ShapeFunctions> families);

// Returns null if the op has no shape function.
const ShapeFunction* FindShapeFunction(const NodeType& type);

}  // namespace graphdef::shapes
