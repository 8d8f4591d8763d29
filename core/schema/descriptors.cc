#include "core/schema/descriptors.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include "core/schema/embedded.h"

namespace graphdef {

const google::protobuf::DescriptorPool& TensorFlowDescriptors() {
  static const auto* const pool = [] {
    google::protobuf::FileDescriptorSet files;
    files.ParseFromArray(EmbeddedSchema().data(), static_cast<int>(EmbeddedSchema().size()));
    auto* built = new google::protobuf::DescriptorPool();
    for (const auto& file : files.file()) built->BuildFile(file);
    return built;
  }();
  return *pool;
}

}  // namespace graphdef
