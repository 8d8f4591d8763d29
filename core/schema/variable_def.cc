#include "core/schema/variable_def.h"

#include <google/protobuf/unknown_field_set.h>

#include "core/schema/schema.h"

namespace graphdef {

bool IsVariableCollection(std::string_view key) {
  return key == "variables" || key == "trainable_variables" || key == "local_variables" ||
         key == "model_variables" || key == "moving_average_variables" ||
         key == "metric_variables" || key == "global_step";
}

std::vector<VariableName> NamesInVariableDef(const std::string& bytes) {
  static const MessageInfo& variable_def = *FindMessage("VariableDef");
  std::vector<VariableName> names;
  google::protobuf::UnknownFieldSet fields;
  if (!fields.ParseFromString(bytes)) return names;
  for (int i = 0; i < fields.field_count(); ++i) {
    const google::protobuf::UnknownField& field = fields.field(i);
    if (field.type() != google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) continue;
    for (const FieldInfo& info : variable_def.fields) {
      if (info.number == field.number() && info.type == FieldType::kString) {
        names.push_back({info.name, std::string(field.length_delimited())});
      }
    }
  }
  return names;
}

}  // namespace graphdef
