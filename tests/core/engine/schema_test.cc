#include "core/schema/schema.h"

#include <google/protobuf/descriptor.h>
#include <gtest/gtest.h>

#include "tests/support/descriptors.h"

namespace graphdef::testing {
namespace {

TEST(Schema, EachFieldIsAsProtobufDescribesIt) {
  const std::vector<const MessageInfo*>& messages = FindMessage("google.protobuf.Any")->any_types;
  ASSERT_GT(messages.size(), 50);
  for (const MessageInfo* message : messages) {
    const auto& descriptor = *TensorFlowDescriptors().FindMessageTypeByName(message->full_name);
    ASSERT_EQ(message->fields.size(), descriptor.field_count());
    for (const FieldInfo& info : message->fields) {
      const auto& field = *descriptor.field(info.index);
      SCOPED_TRACE(field.full_name());
      EXPECT_EQ(info.number, field.number());
      EXPECT_EQ(info.repeated, field.is_repeated());
      EXPECT_EQ(info.is_map, field.is_map());
      EXPECT_EQ(info.has_presence, field.has_presence());
      EXPECT_EQ(info.oneof >= 0, field.containing_oneof() != nullptr);
      EXPECT_EQ(info.message != nullptr ? info.message->full_name : "",
                field.message_type() != nullptr ? field.message_type()->full_name() : "");
      EXPECT_EQ(info.enumeration != nullptr ? info.enumeration->values.size() : 0,
                field.enum_type() != nullptr ? field.enum_type()->value_count() : 0);
    }
  }
}

}  // namespace
}  // namespace graphdef::testing
