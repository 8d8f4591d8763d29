// Any bytes as a checkpoint's index, and as the shard that its entries point into.
#include <cstring>

#include "core/checkpoint/tensor_data.h"
#include "core/inspect/checkpoint_rows.h"
#include "core/inspect/tensor_text.h"
#include "core/support/input_error.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/target.h"
#include "tests/support/folders.h"

namespace graphdef::fuzz {
namespace {

void ReadTensors(Checkpoint& checkpoint, const std::string& shard) {
  checkpoint.read = [&](int32_t, uint64_t offset, std::span<char> buffer) {
    Require(offset + buffer.size() <= shard.size(), "reads stay in the shard");
    std::memcpy(buffer.data(), shard.data() + offset, buffer.size());
    return true;
  };
  for (const CheckpointRow& row : CheckpointRows({}, checkpoint.index)) {
    const StoredTensor& tensor = *row.stored;
    checkpoint.shards[tensor.shard].file.size = shard.size();
    if (!checkpoint.Holds(tensor)) continue;
    const DataCheck check = CheckData(checkpoint, tensor, {});
    if (const auto statistics = StatisticsOf(checkpoint, {&row.stored, 1})) {
      Require(statistics->nan_count == check.nan_count, "both counts of NaNs agree");
    }
    if (auto elements = ElementsOf(checkpoint, tensor, INT64_MAX)) {
      Require(std::ssize(*elements) == tensor.element_count(), "every element is read");
      ElementsText(tensor.dtype, tensor.shape(), std::move(*elements));
    }
  }
}

void TryIndex(const std::string& file, const std::string& shard) {
  try {
    Checkpoint checkpoint;
    checkpoint.index = ParseIndex(file);
    ReadTensors(checkpoint, shard);
  } catch (const InputError& error) {
    Require(*error.what() != '\0', "a refusal gives its reason");
  }
}

}  // namespace

const Grammar kGrammar = Grammar::kBytes;

// A mutation would hardly ever keep a checksum right. So the input is also tried as a block, plain
// and compressed, and as one entry, each in a table with correct checksums.
void Try(const std::string& input) {
  TryIndex(input, input);
  for (const char compression : {'\0', '\1'}) {
    TryIndex(testing::TableFile({{"z", input}}, compression), input);
  }
  TryIndex(testing::TableFile({{"z", testing::TableBlock({{"", ""}, {"v", input}})}}), input);
}

}  // namespace graphdef::fuzz
