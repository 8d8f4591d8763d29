#include "tests/support/rule_cases.h"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>

#include "tests/support/fixture.h"
#include "tests/support/folders.h"

namespace graphdef::testing {
namespace {

Weight FloatWeight(std::vector<int64_t> dims) {
  const int64_t count = Shape{.unknown_rank = false, .dims = dims}.element_count().value();
  return {"Const", true, DataType::kFloat, std::move(dims), count, true};
}

void ReadOption(const std::string& option, Options& options) {
  if (option == "soft-placement") {
    options.placement.soft_placement = true;
  } else if (option == "ignore-colocation") {
    options.placement.ignore_colocation = true;
  } else if (option == "ignore-user-placement") {
    options.placement.ignore_user_placement = true;
  } else if (option == "opencv") {
    options.dialect = Dialect::kOpenCv;
  } else if (option == "weights") {
    options.weights = std::make_shared<Weights>(Weights{{"kernel", FloatWeight({3, 3, 3, 8})},
                                                        {"kernel/read", {"Identity"}},
                                                        {"narrow", FloatWeight({1, 1, 6, 12})},
                                                        {"dense", FloatWeight({32, 10})},
                                                        {"bias8", FloatWeight({8})},
                                                        {"bias12", FloatWeight({12})}});
  } else if (option.starts_with("target=opencv")) {
    options.dialect = Dialect::kOpenCv;
    options.opencv_targets.push_back(opencv::FindTarget(option.substr(7)).value());
  } else if (option == "old-ops") {
    auto ops = std::make_shared<OpRegistry>(false);
    ops->Add(R"(op { name: "Placeholder" attr { name: "dtype" type: "type" } })");
    options.ops = ops;
  } else if (option.starts_with("external=")) {
    options.externals.push_back(option.substr(9));
  } else if (option.starts_with("folder=")) {
    options.folder = FolderAfter(option.substr(7));
  } else if (option.starts_with("tag=")) {
    options.tags.insert(option.substr(4));
  } else if (option.starts_with("signature=")) {
    options.signature = option.substr(10);
  } else if (option.starts_with("device=")) {
    options.device = option == "device=gpu" ? DeviceType::kGpu : DeviceType::kCpu;
  } else if (option.starts_with("target=")) {
    options.targets.push_back(*BuiltinTarget(option.substr(7)));
  } else if (option.starts_with("build=")) {
    const std::string name = option.substr(6);
    options.targets.push_back(ExportedTarget(ReadSource("tests/fixtures/builds/" + name), name));
  } else if (option.starts_with("fetch=")) {
    options.fetches.push_back(option.substr(6));
  } else if (option == "verify-data") {
    options.verify_data = true;
  } else {
    throw std::invalid_argument("no such option: " + option);
  }
}

}  // namespace

std::vector<RuleCase> ReadRuleCases(std::string_view code) {
  std::vector<RuleCase> cases;
  std::istringstream lines(ReadSource(fmt::format("tests/fixtures/rules/{}.txt", code)));
  std::string common;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("== ")) {
      cases.push_back({line.substr(3), common});
    } else if (line.starts_with("-- ")) {
      ReadOption(line.substr(3), cases.back().options);
    } else if (line.starts_with("> ")) {
      cases.back().expected.push_back(line.substr(2));
    } else {
      (cases.empty() ? common : cases.back().text) += line + '\n';
    }
  }
  return cases;
}

}  // namespace graphdef::testing
