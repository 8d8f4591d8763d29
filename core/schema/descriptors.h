// TensorFlow's message types as protobuf descriptors, for binary files and as a test oracle.
#pragma once

#include <memory>

namespace google::protobuf {
class DescriptorPool;
}

namespace graphdef {

std::unique_ptr<google::protobuf::DescriptorPool> BuildDescriptors();

// One pool that is kept for good.
const google::protobuf::DescriptorPool& TensorFlowDescriptors();

}  // namespace graphdef
