#include "server/lsp/editor_wording.h"

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "core/rules/rule.h"

namespace graphdef {
namespace {

using Rewording = std::pair<const char*, const char*>;

void ExpectRewordings(const Json& titles, std::initializer_list<Rewording> cases) {
  const ClientCapabilities client(Json{{"experimental", {{"graphdefCommands", titles}}}});
  for (const auto& [message, expected] : cases) EXPECT_EQ(ForEditor(message, client), expected);
}

TEST(EditorWording, NamesSettingsAndOptions) {
  ExpectRewordings(
      nullptr,
      {{"declare it with --ops", "declare it with the setting graphdef.ops"},
       {"a; pass --soft-placement if it runs so", "a; set graphdef.soft-placement if it runs so"},
       {"pass --kind foreign", R"(set graphdef.kind to "foreign")"},
       {"pass --no-builtin-ops", "set graphdef.builtin-ops to false"},
       {"a GPU (--device gpu)", R"(a GPU (the setting graphdef.device = "gpu"))"},
       {"as in --target tensorflow@2.4", R"(as in the setting graphdef.target = "tensorflow@2.4")"},
       {"but --kind or the kind setting says", "but the setting graphdef.kind says"},
       {"`--verify-data` tells", "the setting graphdef.verify-data tells"},
       {"name them with --outputs", R"(name them with the option "outputs")"},
       {"pass --keep-initializers", R"(choose the option "keep-initializers")"}});
}

TEST(EditorWording, LeavesOtherTextAlone) {
  for (const char* message : {R"(no node is named "a --ops `lint --fix`")", "/tmp/--ops: gone",
                              "export it again with --load", "a -- b, `_class`, ` and \" --"}) {
    ExpectRewordings(nullptr, {{message, message}});
  }
}

TEST(EditorWording, NamesTheCommandsOfEachClient) {
  ExpectRewordings(
      nullptr,
      {{"`graphdef-ls inspect node` lists", "hover lists"},
       {"so `lint --fix` can", R"(so the code action "Apply all safe fixes" can)"},
       {"`graphdef-ls edit strip --devices`", R"(the source action "Strip" with "devices")"},
       {"`graphdef-ls view --node` draws", "`graphdef-ls view --node` in a terminal draws"}});
  ExpectRewordings({{"edit", ":Graphdef {}"}, {"edit sort", "Sort"}, {"view", "Draw"}, {"lint", 1}},
                   {{"`edit retarget` may", R"(":Graphdef retarget" may)"},
                    {"`graphdef-ls edit sort`", R"("Sort")"},
                    {"`graphdef-ls view --node` draws", R"("Draw" draws)"},
                    {"`graphdef-ls lint`", "`graphdef-ls lint` in a terminal"}});
}

TEST(EditorWording, CoversTheHelpOfEveryRule) {
  const ClientCapabilities client(Json::object());
  for (const Rule* rule : AllRules()) {
    std::string help = ForEditor(rule->remedy.help, client);
    RE2::GlobalReplace(&help, "`[^`]*` in a terminal", "");
    EXPECT_FALSE(RE2::PartialMatch(help, "--[a-z]|`graphdef-ls ")) << rule->code << ": " << help;
  }
}

}  // namespace
}  // namespace graphdef
