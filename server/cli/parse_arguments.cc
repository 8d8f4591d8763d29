#include "server/cli/parse_arguments.h"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <utility>

#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

using Kind = Parameter::Kind;

// The verb's flags and options, as getopt_long takes them.
class OptionTable {
 public:
  explicit OptionTable(const Verb& verb) {
    for (const Parameter& parameter : verb.parameters) {
      if (parameter.kind == Kind::kPositional) continue;
      const bool takes_value = parameter.kind == Kind::kOption;
      int key = kFirstLongKey + static_cast<int>(by_key_.size());
      if (!parameter.names.starts_with("--")) {
        key = static_cast<unsigned char>(parameter.names[1]);
        letters_.append(1, parameter.names[1]).append(takes_value ? ":" : "");
      }
      if (parameter.name().starts_with("--")) {
        const std::string& name = names_.emplace_back(parameter.name().substr(2));
        options_.push_back({name.c_str(), takes_value ? required_argument : no_argument, {}, key});
      }
      by_key_[key] = &parameter;
    }
    options_.push_back({"help", no_argument, nullptr, 'h'});
    options_.push_back({});
  }

  int Next(std::span<char*> words) const {
    return getopt_long(static_cast<int>(words.size()), words.data(), letters_.c_str(),
                       options_.data(), nullptr);
  }

  const Parameter* Find(int key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second;
  }

 private:
  static constexpr int kFirstLongKey = 256;

  // The prefix "-:" makes getopt keep the arguments in order and print no errors of its own.
  std::string letters_ = "-:h";
  std::deque<std::string> names_;
  std::vector<option> options_;
  std::map<int, const Parameter*> by_key_;
};

[[noreturn]] void RefuseOption(const Verb& verb, std::string_view word) {
  word = word.substr(0, word.find('='));
  Speller speller(word);
  for (const Parameter& parameter : verb.parameters) speller.Consider(parameter.name());
  throw UsageError(
      fmt::format("there is no option {}{}", Quoted(word), DidYouMean(speller.best())));
}

void Record(const Parameter& parameter, std::string_view value, Arguments& arguments) {
  const auto& choices = parameter.choices;
  if (!choices.empty() && std::find(choices.begin(), choices.end(), value) == choices.end()) {
    throw UsageError(fmt::format("{} must be one of {}, not {}", parameter.name(),
                                 Joined({choices.begin(), choices.end()}), Quoted(value)));
  }
  std::vector<std::string>& values = arguments.values[std::string(parameter.name())];
  if (!parameter.comma_separated) {
    values.emplace_back(value);
    return;
  }
  while (!value.empty()) {
    const size_t comma = std::min(value.find(','), value.size());
    if (comma > 0) values.emplace_back(value.substr(0, comma));
    value.remove_prefix(std::min(comma + 1, value.size()));
  }
}

// Assigns `words` to the positional parameters. Optional and repeated parameters get only the words
// that the required ones do not need.
void RecordPositionals(const Verb& verb, std::span<const std::string_view> words,
                       Arguments& arguments) {
  size_t needed = std::count_if(verb.parameters.begin(), verb.parameters.end(), [](const auto& p) {
    return p.kind == Kind::kPositional && p.required;
  });
  for (const Parameter& parameter : verb.parameters) {
    if (parameter.kind != Kind::kPositional) continue;
    if (parameter.required) --needed;
    size_t count = words.size() - std::min(needed, words.size());
    if (!parameter.repeated) count = std::min<size_t>(count, 1);
    if (parameter.required && count == 0 && !words.empty()) count = 1;
    for (const std::string_view word : words.first(count)) Record(parameter, word, arguments);
    words = words.subspan(count);
  }
  if (!words.empty())
    throw UsageError(fmt::format("{} is one argument too many", Quoted(words[0])));
}

}  // namespace

Arguments ParseArguments(const Verb& verb, std::span<char*> words) {
  const OptionTable table(verb);
  Arguments arguments;
  std::vector<std::string_view> positionals;
  optind = 0;  // resets getopt's state
  for (int key = table.Next(words); key != -1; key = table.Next(words)) {
    if (const Parameter* parameter = table.Find(key)) {
      Record(*parameter, optarg != nullptr ? optarg : "", arguments);
    } else if (key == 1) {
      positionals.emplace_back(optarg);
    } else if (key == 'h') {
      return {.values = {{"--help", {}}}};
    } else if (const Parameter* misused = table.Find(optopt)) {
      throw UsageError(
          fmt::format("{} {}", misused->name(), key == ':' ? "needs a value" : "takes no value"));
    } else {
      RefuseOption(verb, optopt != 0 ? std::string{'-', static_cast<char>(optopt)}
                                     : std::string(words[optind - 1]));
    }
  }
  positionals.insert(positionals.end(), words.begin() + optind, words.end());
  RecordPositionals(verb, positionals, arguments);

  for (const Parameter& parameter : verb.parameters) {
    if (arguments.Has(parameter.name())) continue;
    if (parameter.required) throw UsageError(fmt::format("{} is missing", parameter.name()));
    if (!parameter.fallback.empty()) Record(parameter, parameter.fallback, arguments);
  }
  return arguments;
}

}  // namespace graphdef
