#include "protocol/message.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/long_string.h"
#include "protocol/repair.h"

namespace graphdef {
namespace {

bool NestsDeeperThan(const Json& value, int limit) {
  if (!value.is_structured()) return false;
  return limit == 0 || std::any_of(value.begin(), value.end(), [limit](const Json& item) {
           return NestsDeeperThan(item, limit - 1);
         });
}

Json Parse(std::string& body) {
  if (std::optional<Json> json = ParseAroundLongString(body)) return std::move(*json);
  Json json = Json::parse(body, nullptr, /*allow_exceptions=*/false);
  if (!json.is_discarded()) return json;
  RepairJsonText(body);
  return Json::parse(body, nullptr, /*allow_exceptions=*/false);
}

Message Classify(Json json) {
  if (!json.is_object()) return {.fault = "a message must be a JSON object"};
  const bool has_id = json.contains("id");
  Json& id = json["id"];
  if (!id.is_null() && !id.is_string() && !id.is_number()) {
    return {.fault = "`id` must be a string or a number"};
  }
  if (NestsDeeperThan(json, kMaxJsonDepth)) {
    return {.id = std::move(id), .fault = "the message is nested too deeply"};
  }
  if (has_id && !json.contains("method")) {
    return {.kind = Message::kResponse, .id = std::move(id), .params = std::move(json["result"])};
  }
  if (!json["method"].is_string()) {
    return {.id = std::move(id), .fault = "`method` must be a string"};
  }
  return {.kind = id.is_null() ? Message::kNotification : Message::kRequest,
          .id = std::move(id),
          .method = json["method"].get<std::string>(),
          .params = std::move(json["params"])};
}

std::string Encode(Json message) {
  message["jsonrpc"] = "2.0";
  return Serialize(message);
}

Json Call(std::string_view method, Json params) {
  Json message;
  message["method"] = method;
  if (!params.is_null()) message["params"] = std::move(params);
  return message;
}

Message Decode(ReceivedFrame& frame) {
  if (!frame.fault.empty()) return {.error = ErrorCode::kParseError, .fault = frame.fault};
  Json json = Parse(frame.body);
  if (!json.is_discarded()) return Classify(std::move(json));
  return {.error = ErrorCode::kParseError, .fault = "the message is not valid JSON"};
}

}  // namespace

Message DecodeMessage(ReceivedFrame frame) {
  Message message = Decode(frame);
  message.follows_loss = frame.follows_loss;
  if (message.kind == Message::kInvalid) message.body = std::move(frame.body);
  return message;
}

std::string EncodeResult(const Json& id, Json result) {
  return Encode({{"id", id}, {"result", std::move(result)}});
}

std::string EncodeError(const Json& id, ErrorCode code, std::string_view message) {
  return Encode({{"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}});
}

std::string EncodeError(const Json& id, const RpcError& error) {
  Json members = {{"code", static_cast<int>(error.code)}, {"message", error.what()}};
  if (error.flag != nullptr) members["data"][error.flag] = true;
  return Encode({{"id", id}, {"error", std::move(members)}});
}

std::string EncodeNotification(std::string_view method, Json params) {
  return Encode(Call(method, std::move(params)));
}

std::string EncodeSerializedNotification(std::string_view method, std::string_view params) {
  return fmt::format(R"({{"jsonrpc":"2.0","method":{},"params":{}}})", Serialize(method), params);
}

std::string EncodeRequest(int64_t id, std::string_view method, Json params) {
  Json message = Call(method, std::move(params));
  message["id"] = id;
  return Encode(std::move(message));
}

}  // namespace graphdef
