#include "server/cli/command.h"

#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {

bool Arguments::Has(std::string_view name) const { return values.contains(name); }

std::string Arguments::Value(std::string_view name) const {
  const std::vector<std::string>& given = Values(name);
  return given.empty() ? "" : given.back();
}

std::optional<std::string> Arguments::Optional(std::string_view name) const {
  return Has(name) ? std::optional(Value(name)) : std::nullopt;
}

const std::vector<std::string>& Arguments::Values(std::string_view name) const {
  static const std::vector<std::string> kNone;
  const auto found = values.find(name);
  return found == values.end() ? kNone : found->second;
}

std::optional<int64_t> Arguments::Count(std::string_view name) const {
  if (!Has(name)) return std::nullopt;
  const std::string text = Value(name);
  int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < 0) {
    throw InputError(fmt::format("{} takes a whole number, not {}", name, Quoted(text)));
  }
  return count;
}

Verb& Verb::Details(std::string_view paragraphs) {
  details = paragraphs;
  return *this;
}

Verb& Verb::Example(std::string_view command_line) {
  examples.push_back(command_line);
  return *this;
}

Verb& Verb::Positional(std::string_view value_name, std::string_view help) {
  return OptionalPositional(value_name, help).Required();
}

Verb& Verb::OptionalPositional(std::string_view value_name, std::string_view help) {
  parameters.push_back({.kind = Parameter::Kind::kPositional,
                        .names = value_name,
                        .value_name = value_name,
                        .help = help});
  return *this;
}

Verb& Verb::Positionals(std::string_view value_name, std::string_view help) {
  Positional(value_name, help).parameters.back().repeated = true;
  return *this;
}

Verb& Verb::Flag(std::string_view names, std::string_view help) {
  parameters.push_back({.kind = Parameter::Kind::kFlag, .names = names, .help = help});
  return *this;
}

Verb& Verb::Option(std::string_view names, std::string_view value_name, std::string_view help) {
  parameters.push_back(
      {.kind = Parameter::Kind::kOption, .names = names, .value_name = value_name, .help = help});
  return *this;
}

Verb& Verb::RepeatedOption(std::string_view names, std::string_view value_name,
                           std::string_view help) {
  Option(names, value_name, help).parameters.back().repeated = true;
  return *this;
}

Verb& Verb::ListOption(std::string_view names, std::string_view value_name, std::string_view help) {
  RepeatedOption(names, value_name, help).parameters.back().comma_separated = true;
  return *this;
}

Verb& Verb::Choice(std::string_view names, std::vector<std::string_view> choices,
                   std::string_view help) {
  Parameter& parameter = Option(names, "", help).parameters.back();
  parameter.fallback = choices.front();
  parameter.choices = std::move(choices);
  return *this;
}

Verb& Verb::Required() {
  parameters.back().required = true;
  return *this;
}

Verb& Verb::FindsConfig() {
  Option("--config", "FILE", "Use this config file, not the nearest graphdef-ls.toml");
  Flag("--no-config", "Use no config file");
  Option("--stdin-filename", "PATH",
         "The file name to use for stdin, in output and to find the config file");
  return *this;
}

Verb& Verb::ReadsGraphs() {
  const size_t first = parameters.size();
  FindsConfig();
  Option("--kind", "KIND",
         "GraphDef, FunctionDef, FunctionDefLibrary, MetaGraphDef, SavedModel, foreign (check "
         "syntax only), or auto to detect it from the content");
  Option("--dialect", "", "Check the graph for TensorFlow or for OpenCV's DNN module");
  parameters.back().choices = {"auto", "tensorflow", "opencv"};
  ListOption("--target", "TARGET",
             "The release that must load the model, such as tensorflow@2.4, tf-serving@2.4 or "
             "opencv@4.6, or a file from export_tensorflow.py");
  Option("--device", "",
         "Check that each node has a kernel on a machine without a GPU (cpu) or with one (gpu)");
  parameters.back().choices = {"cpu", "gpu"};
  RepeatedOption("--ops", "FILE", "Load more op definitions from a text or binary OpList file");
  Flag("--no-builtin-ops", "Use only the op definitions from --ops, not the built-in ones");
  ListOption("--tags", "TAG", "Use the meta graph of a SavedModel that has exactly these tags");
  Option("--signature", "NAME", "The signature of a SavedModel that the loader asks for");
  Option("--weights", "FILE", "The binary graph that holds an OpenCV graph's weights");
  ListOption("--external", "NAME",
             "Accept this name as an input although another graph defines it");
  Flag("--soft-placement", "Check devices as if allow_soft_placement were set");
  Flag("--ignore-colocation",
       "Ignore colocation constraints (_class attrs), like Grappler's option");
  Flag("--ignore-user-placement", "Ignore the nodes' device fields, like Grappler's option");
  for (size_t i = first; i < parameters.size(); ++i) parameters[i].common = true;
  return *this;
}

Verb& Verbs::Add(std::string_view name, std::string_view summary, Verb::Run run) {
  return all.emplace_back(Verb{.name = name, .summary = summary, .run = std::move(run)});
}

}  // namespace graphdef
