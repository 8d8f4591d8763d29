// Writes the seed inputs of each fuzz target to FOLDER/TARGET/. They are built from the test
// graphs.
#include <fmt/core.h>

#include <fstream>
#include <random>

#include "core/binary/conversion.h"
#include "core/rules/rule.h"
#include "core/support/input_error.h"
#include "tests/fuzz/op_graphs.h"
#include "tests/fuzz/requests.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/watched_server.h"
#include "tests/support/fixture.h"
#include "tests/support/folders.h"
#include "tests/support/oracles.h"
#include "tests/support/rule_cases.h"
#include "tests/support/samples.h"

namespace graphdef::fuzz {
namespace {

using Seeds = std::vector<std::string>;

constexpr const char* kPatterns[] = {
    "Reshape(m@MatMul(Placeholder, _:0)^(Assign), Const[value=[-1]])",
    "Add|AddV2(x@_, x@_)->(Sqrt) or !Const->1(..., _, ...)",
    R"(_[name~"^[a-z]+$", !device, T!=DT_HALF, N>=2, shape=[?,2], "_class"])",
    "(Enter[frame_name='loop'] or PartitionedCall[f=Twice, Tin=[float]])->()",
    "Const[value=0.5, _f=[1,-0.5], _b=true, _i<3, op=Const]"};

Seeds Graphs() {
  Seeds graphs = testing::Samples();
  for (const char* path :
       {"examples/broken.pbtxt", "examples/functions.pbtxt",
        "tests/end_to_end/recorded/saved_model.pbtxt", "tests/end_to_end/recorded/failing.pbtxt"}) {
    graphs.push_back(testing::ReadSource(path));
  }
  for (const Rule* rule : AllRules()) {
    for (const testing::RuleCase& test : testing::ReadRuleCases(rule->code)) {
      graphs.push_back(testing::Expand(test.text));
    }
  }
  return graphs;
}

Seeds WithEdits(Seeds graphs, std::mt19937& random) {
  for (std::string& text : graphs) {
    const TextEdit edit = testing::RandomEdit(text, random);
    text.insert(edit.span.end, kEditMark + edit.text + kEditMark);
    text.insert(edit.span.begin, 1, kEditMark);
  }
  return graphs;
}

Seeds WithCursors(Seeds graphs, std::mt19937& random) {
  for (std::string& text : graphs) {
    for (int count = 0; count < 6; ++count) {
      const size_t at = random() % (text.size() + 1);
      text.insert(at, {kCursorMark, static_cast<char>('0' + random() % RequestCount())});
    }
  }
  return graphs;
}

Seeds Binaries(const Seeds& graphs) {
  Seeds binaries;
  for (const std::string& text : graphs) {
    Analysis analysis(text);
    const MessageInfo* type = RootMessage(analysis.document().kind());
    try {
      if (type != nullptr) binaries.push_back(TextToBinary(text, *type));
    } catch (const InputError&) {
      continue;  // many of the graphs are broken on purpose
    }
  }
  return binaries;
}

// Returns one short LSP session for each kind of request.
Seeds Sessions() {
  const Json position = {{"line", 0}, {"character", 15}};
  const Json document = {
      {"uri", kUri},
      {"version", 1},
      {"text", "node { name: 'x' op: 'NoOp' } # é\r\nnode { name: 'y' op: 'Neg' input: 'x' }"}};
  const std::string start =
      EncodeRequest(1, "initialize", CapableClient()) + '\n' +
      EncodeNotification("textDocument/didOpen", {{"textDocument", document}}) + '\n';
  const char* const endings[] = {
      R"({"method":"textDocument/didChange","params":{"textDocument":{"uri":"untitled:graph.pbtxt","version":2},"contentChanges":[{"range":{"start":{"line":1,"character":3},"end":{"line":2,"character":0}},"text":"\ud83d\ude00"},{"text":"node {"}]}})",
      R"({"method":"workspace/didChangeConfiguration","params":{"settings":{"graphdef":{"dialect":"opencv","severity":{"cycle":"off"},"exclude":["**/a?.pbtxt"],"rule":[{"code":"c","pattern":"Neg","message":"m"}]}}}})",
      R"({"method":"initialized"}
{"id":1,"result":[{"external":["x"]}]})",
      R"({"method":"textDocument/didClose","params":{"textDocument":{"uri":"file:///a%20b"}}})",
      "Content-Length: 30\r\nContent-Type: a\r\n\r\n {\"id\":\"3\",\"method\":\"shutdown\"}",
      R"({"method":"$/cancelRequest","params":{"id":2}})"};
  Seeds sessions;
  for (size_t index = 0; index < RequestCount(); ++index) {
    const Json request = RequestAt(index, position);
    sessions.push_back(start +
                       EncodeRequest(2, request["method"].get<std::string>(), request["params"]) +
                       '\n' + endings[index % std::size(endings)]);
  }
  return sessions;
}

// Returns entries of a checkpoint's index, a block of them, and a whole index.
Seeds Indexes() {
  const std::string two_elements = "\x12\x04\x12\x02\x08\x02";
  Seeds seeds = {"\x08\x01" + two_elements + "\x28\x08",                   // floats
                 "\x08\x07" + two_elements + "\x20\x05\x28\x07",           // strings
                 "\x08\x15\x28\x04",                                       // a variant
                 "\x08\x01" + two_elements + "\x3a\x04\x0a\x02\x10\x02"};  // a list of slices
  const std::string block = testing::TableBlock(
      {{"", "\x08\x01"}, {SliceKey("p", {{0, 2}}), seeds[0]}, {"p", seeds[3]}, {"s", seeds[1]}});
  seeds.push_back(block);
  seeds.push_back(testing::TableFile({{"z", block}}));
  return seeds;
}

void Write(const std::filesystem::path& folder, const Seeds& seeds) {
  std::filesystem::create_directories(folder);
  for (size_t index = 0; index < seeds.size(); ++index) {
    std::ofstream(folder / fmt::format("seed-{}", index), std::ios::binary) << seeds[index];
  }
}

void WriteSeeds(const std::filesystem::path& folder) {
  std::mt19937 random(1);
  const Seeds graphs = Graphs();
  Seeds texts = OneOpGraphs();
  texts.insert(texts.end(), graphs.begin(), graphs.end());
  Write(folder / "text", texts);
  Write(folder / "edits", WithEdits(graphs, random));
  Write(folder / "features", WithCursors(graphs, random));
  Write(folder / "binary", Binaries(graphs));
  Write(folder / "wire", Binaries(graphs));
  Write(folder / "index", Indexes());
  Write(folder / "query", {std::begin(kPatterns), std::end(kPatterns)});
  Write(folder / "server", Sessions());
}

}  // namespace
}  // namespace graphdef::fuzz

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: write_seeds FOLDER\n");
    return 2;
  }
  graphdef::fuzz::WriteSeeds(argv[1]);
}
