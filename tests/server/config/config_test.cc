#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "server/config/config_file.h"
#include "server/config/configurator.h"
#include "server/config/glob.h"
#include "server/io/write_file.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

TEST(Glob, MatchesAsGitignoreDoes) {
  const struct {
    std::string_view pattern;
    std::string_view path;
    bool matches;
  } cases[] = {
      {"*.pbtxt", "a/b/g.pbtxt", true},
      {"old", "a/old/g.pbtxt", true},
      {"old/", "a/old/g.pbtxt", true},
      {"old", "older/g.pbtxt", false},
      {"/old", "a/old/g.pbtxt", false},
      {"./old", "old/g.pbtxt", true},
      {"a/*.pbtxt", "a/b/g.pbtxt", false},
      {"a/*.pbtxt", "b/a/g.pbtxt", false},
      {"a/**/g.pbtxt", "a/g.pbtxt", true},
      {"a/**/g.pbtxt", "a/b/c/g.pbtxt", true},
      {"g[0-9]?.pbtxt", "g1x.pbtxt", true},
      {"", "g.pbtxt", false},
      {"*/", "g.pbtxt", false},
      {"*/", "a/g.pbtxt", true},
      {"*/", "a/", true},
      {"old/", "a/old", false},
      {"old/", "a/old/", true},
      {"*.pbtxt/", "g.pbtxt", false},
      {"a/*/", "a/g.pbtxt", false},
      {"a/*/", "a/", false},
      {"a/*/", "a/b/g.pbtxt", true},
      {"**/", "g.pbtxt", false},
      {"*/**", "g.pbtxt", false},
      {"*/**", "a/b/g.pbtxt", true},
      {"a/**", "a/", true},
      {"**", "g.pbtxt", true},
      {"./", "g.pbtxt", true},
      {"a/*.pbtxt", "a/", false},
  };
  for (const auto& [pattern, path, matches] : cases) {
    EXPECT_EQ(GlobMatches(pattern, path), matches) << pattern << " on " << path;
  }
}

TEST(ConfigFile, ReportsEachMistakeWhereItIs) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"\ndialect = opencv", "/c:2:11: "},
      {"\n\nsoft_placement = true",
       R"(/c:3:1: there is no key "soft_placement" here; did you mean "soft-placement"?)"},
      {"soft-placement = 1", "/c:1:1: soft-placement must be true or false"},
      {"dialect = 'caffe'", "/c:1:1: the dialect must be one of"},
      {"kind = 'Graph'", "/c:1:1: the kind must be one of"},
      {"external = [\n  'a',\n  2,\n]", "/c:3:3: external must be a list of strings"},
      {"[severity]\ncycel = 'off'", R"(/c:2:1: there is no rule "cycel"; did you mean "cycle"?)"},
      {"[severity]\ncycle = 'fatal'", "/c:2:1: cycle must be"},
      {"[override]\nfiles = []", "/c:1:2: write each override as [[override]]"},
      {"\n[[override]]\ndialect = 'opencv'", "/c:2:1: an [[override]] needs a list of files"},
      {"exclude = ['!keep']", "/c:1:12: a pattern cannot start with"},
      {"[[rule]]\ncode = 'x'\npattern = 'Relu'", "/c:1:1: a [[rule]] needs a message"},
      {"[[rule]]\ncode = 'cycle'\npattern = 'Relu'\nmessage = 'm'", "/c:2:1: the code \"cycle\""},
      {"[[rule]]\ncode = 'x'\npattern = 'Relu('\nmessage = 'm'", "/c:3:1: at character "},
  };
  for (const auto& [text, start] : cases) {
    const ConfigFile file = ParseConfigFile(text, "/c");
    ASSERT_EQ(file.problems.size(), 1U) << text;
    EXPECT_EQ(ToString(file.problems[0]).substr(0, start.size()), start);
  }
}

class ConfiguratorTest : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  std::string Path(std::string_view name) const { return (root_ / name).string(); }
  void Write(std::string_view name, std::string_view text) const {
    fs::create_directories((root_ / name).parent_path());
    EXPECT_TRUE(WriteFile(Path(name), ContentOf(text)).empty());
  }

  const fs::path root_ =
      fs::temp_directory_path() / ("graphdef-config-" + std::to_string(getpid()));
  Configurator configurator_;
};

TEST_F(ConfiguratorTest, LayersOverridesAndThenTheEditor) {
  Write("graphdef-ls.toml",
        "\xef\xbb\xbf"
        "dialect = 'tensorflow'\r\nexternal = ['a']\r\nexclude = ['old']\r\n"
        "[[override]]\r\nfiles = ['cv/**']\r\ndialect = 'opencv'\r\nexternal = 'b'\r\n"
        "severity = { cycle = 'off' }\r\n");
  EXPECT_EQ(configurator_.For(Path("g.pbtxt")).options.dialect, Dialect::kTensorFlow);
  EXPECT_TRUE(configurator_.For(Path("x/old/g.pbtxt")).excluded);

  const Options inner = configurator_.For(Path("cv/deep/g.pbtxt")).options;
  EXPECT_EQ(inner.dialect, Dialect::kOpenCv);
  EXPECT_EQ(inner.severities.at("cycle"), std::nullopt);

  std::vector<ConfigProblem> problems;
  const Settings editor = SettingsFromJson(
      R"({"dialect": "auto", "weights": "", "kind": null, "external": ["c"], "trace": 1})",
      Path(""), problems);
  const Configuration top = configurator_.For(Path("cv/g.pbtxt"), editor);
  EXPECT_TRUE(problems.empty() && top.problems.empty());
  EXPECT_EQ(top.options.dialect, std::nullopt);
  EXPECT_EQ(top.options.externals, (std::vector<std::string>{"a", "b", "c"}));
}

TEST_F(ConfiguratorTest, ReadsEachFileOnceUntilItChanges) {
  Write("graphdef-ls.toml", "\nops = ['ops.pbtxt']");
  const Configuration missing = configurator_.For(Path("a/g.pbtxt"));
  ASSERT_EQ(missing.problems.size(), 1U);
  EXPECT_EQ(missing.problems[0].line, 2U);
  EXPECT_FALSE(configurator_.Refresh());

  Write("ops.pbtxt", R"(op { name: "Mine" })");
  EXPECT_TRUE(configurator_.Refresh());
  const auto ops = configurator_.For(Path("a/g.pbtxt")).options.ops;
  EXPECT_NE(ops->Find("Mine"), nullptr);
  EXPECT_EQ(configurator_.For(Path("b/h.pbtxt")).options.ops, ops);

  Write("a/graphdef-ls.toml", "");
  EXPECT_TRUE(configurator_.Refresh());
  EXPECT_EQ(configurator_.For(Path("a/g.pbtxt")).options.ops->Find("Mine"), nullptr);
}

}  // namespace
}  // namespace graphdef
