// Reads any bytes as each kind of binary file, and compares the result with protobuf's.
#include "core/schema/schema.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/target.h"
#include "tests/support/binary_oracle.h"

namespace graphdef::fuzz {

const Grammar kGrammar = Grammar::kBytes;

void Try(const std::string& input) {
  for (const FileKind kind : {FileKind::kGraph, FileKind::kFunction, FileKind::kLibrary,
                              FileKind::kMetaGraph, FileKind::kSavedModel}) {
    const std::string disagreement = testing::DisagreementWithProtobuf(input, *RootMessage(kind));
    Require(disagreement.empty(), "the wire reader agrees with protobuf", disagreement);
  }
}

}  // namespace graphdef::fuzz
