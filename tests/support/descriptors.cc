#include "tests/support/descriptors.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <memory>
#include <stdexcept>

#include "core/schema/embedded.h"

namespace graphdef {
namespace {

std::unique_ptr<google::protobuf::DescriptorPool> BuildDescriptors() {
  google::protobuf::FileDescriptorSet files;
  if (!files.ParseFromArray(EmbeddedSchema().data(), static_cast<int>(EmbeddedSchema().size()))) {
    throw std::logic_error("the built-in schema is damaged");
  }
  auto pool = std::make_unique<google::protobuf::DescriptorPool>();
  for (const auto& file : files.file()) pool->BuildFile(file);
  return pool;
}

}  // namespace

const google::protobuf::DescriptorPool& TensorFlowDescriptors() {
  static const auto* const pool = BuildDescriptors().release();
  return *pool;
}

}  // namespace graphdef
