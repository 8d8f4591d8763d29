#include "server/cli/inspection.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/analysis/wrong_kind.h"
#include "core/text/quote.h"
#include "server/cli/output.h"

namespace graphdef {
namespace {

void WarnOfSyntaxErrors(const Input& input) {
  const Document& document = input.analysis.document();
  for (const Block* block : document.blocks()) {
    if (!block->has_problems) continue;
    const Tree tree = document.Parse(*block);
    const auto problem = std::ranges::find_if(tree.problems, &Problem::is_error);
    if (problem == tree.problems.end()) continue;
    PrintNote(fmt::format(
        "{}:{}: warning: the answer may be incomplete: {}", PrintablePath(input.origin.name),
        document.PositionOf(problem->span.begin, ColumnUnit::kByte).line + 1, problem->message));
    return;
  }
}

}  // namespace

Verb& AsksAboutGraph(Verb& verb) {
  return verb.Positional("FILE", "The graph, or - for stdin")
      .Choice("--format", {"text", "json"}, "How to print the answer")
      .ReadsGraphs();
}

Input OpenGraphArgument(const Arguments& arguments) {
  Input input = OpenInput(arguments, arguments.Value("FILE"));
  if (!FindWrongKind(input.analysis.document(), input.analysis.options()))
    WarnOfSyntaxErrors(input);
  MainGraph(input);
  return input;
}

SourceLines SourceLinesOf(const Input& input) {
  return {input.analysis.document(), &input.analysis.model(), input.origin.path, {"."}};
}

bool WantsJson(const Arguments& arguments) { return arguments.Value("--format") == "json"; }

void PrintJson(const OrderedJson& value, int indent) {
  Print(value.dump(indent, ' ', /*ensure_ascii=*/true, OrderedJson::error_handler_t::replace));
  Print("\n");
}

OrderedJson NamesToJson(const std::vector<const Node*>& nodes) {
  OrderedJson names = OrderedJson::array();
  for (const Node* node : nodes) names.push_back(node->name());
  return names;
}

OrderedJson ToJson(const Shape& shape) {
  if (shape.unknown_rank) return nullptr;
  OrderedJson dims = OrderedJson::array();
  for (const int64_t size : shape.dims)
    dims.push_back(size < 0 ? OrderedJson() : OrderedJson(size));
  return dims;
}

OrderedJson ToJson(const std::optional<SourceLine>& source) {
  if (!source) return nullptr;
  const auto or_null = [](const std::string& text) {
    return text.empty() ? OrderedJson() : OrderedJson(text);
  };
  return {{"file", source->frame.file},
          {"line", source->frame.line},
          {"function", or_null(source->frame.function)},
          {"path", or_null(source->path)}};
}

OrderedJson ToJson(DataType dtype) {
  return dtype == DataType::kUnknown ? OrderedJson() : OrderedJson(DataTypeName(dtype));
}

std::string Shown(std::string_view name) { return Printable(name, SIZE_MAX); }

std::string DataTypeText(DataType dtype) {
  return dtype == DataType::kUnknown ? "?" : DataTypeName(dtype);
}

void PrintTable(const std::vector<std::vector<std::string>>& rows, std::string_view indent) {
  Print(TableText(rows, indent));
}

std::string TableText(const std::vector<std::vector<std::string>>& rows, std::string_view indent,
                      size_t numbers_from) {
  // Column widths are capped, so that one very long cell does not push other rows off the screen.
  constexpr size_t kMaxWidth = 100;
  const auto width_of = [&](const std::string& cell) {
    return std::min(TerminalWidth(cell), kMaxWidth);
  };
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line.append(i < numbers_from ? row[i] + padding : padding + row[i]).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + "\n";
  }
  return text;
}

}  // namespace graphdef
