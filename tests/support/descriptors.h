// Protobuf descriptors of TensorFlow's messages. Tests use them to compare this project's readers
// with protobuf's.
#pragma once

namespace google::protobuf {
class DescriptorPool;
}

namespace graphdef {

// Returns a shared pool that is built on first use and never freed.
const google::protobuf::DescriptorPool& TensorFlowDescriptors();

}  // namespace graphdef
