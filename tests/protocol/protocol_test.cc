#include <gtest/gtest.h>

#include <vector>

#include "protocol/framing.h"
#include "protocol/long_string.h"
#include "protocol/message.h"
#include "protocol/repair.h"
#include "protocol/uri.h"

namespace graphdef {
namespace {

using Strings = std::vector<std::string>;

// The bodies, with "fault" for each unusable header.
Strings Frames(std::string_view input, size_t step) {
  FrameReader reader([&](char* buffer, size_t capacity) {
    const size_t count = input.copy(buffer, std::min(capacity, step));
    input.remove_prefix(count);
    return count;
  });
  Strings bodies;
  while (const auto frame = reader.Next()) {
    bodies.push_back(frame->fault.empty() ? frame->body : "fault");
  }
  return bodies;
}

TEST(Framing, GivesTheSameFramesHoweverReadsAreSplit) {
  const std::pair<std::string, Strings> cases[] = {
      {Framed("é") + Framed("") + Framed("{\r\n\r\n}"), {"é", "", "{\r\n\r\n}"}},
      {"Content-Type: x\r\ncontent-length:2 \r\nOther: 1\r\n\r\nab", {"ab"}},
      {"\r\nContent-Length: 1\n\na", {"a"}},
      {"Content-Length: -1\r\n\r\n{}" + Framed("a"), {"fault", "a"}},
      {"Content-Length: 2x\r\n\r\n{}" + Framed("a"), {"fault", "a"}},
      {"Content-Length: 99999999999\r\n\r\n{}" + Framed("a"), {"fault", "a"}},
      {"Content-Length: 1\r\n\r\n{\"short\":1}" + Framed("a"), {"{", "a"}},
      {std::string(100000, 'x') + Framed("a"), {"a"}},
      {Framed("a") + "Content-Length: 4000000000\r\n\r\ncut", {"a"}},
  };
  for (const auto& [input, expected] : cases) {
    for (const size_t step : {1, 7, 1 << 20}) {
      EXPECT_EQ(Frames(input, step), expected) << input.substr(0, 80);
    }
  }
}

TEST(LongString, IsReadAsNlohmannReadsIt) {
  const std::string filler(70000, 'x');
  const std::string_view pieces[] = {"",
                                     R"(\"\\\/\b\f\n\r\t)",
                                     R"(\\)",
                                     "é😀\x7f",
                                     R"(\u0000\u00e9é)",
                                     R"(\ud83d\ude00)",
                                     R"(\ud83d)",
                                     R"(\u12)",
                                     R"(\u12é)",
                                     R"(\x)",
                                     "\xff",
                                     "\xc3",
                                     "\n",
                                     "\"",
                                     "\\"};
  const std::pair<std::string, std::string> frames[] = {
      {R"({"a":["\"",{"text":")", R"("}],"b":"c"})"},
      {R"([")", R"("])"},
      {R"({"text":")", R"(",})"}};
  for (const auto& [before, after] : frames) {
    for (const std::string_view piece : pieces) {
      const std::string body =
          std::string(before).append(piece).append(filler).append(piece).append(after);
      const Json expected = Json::parse(body, nullptr, /*allow_exceptions=*/false);
      EXPECT_EQ(ParseAroundLongString(body),
                expected.is_discarded() ? std::nullopt : std::optional(expected))
          << before << piece << after;
    }
  }
  EXPECT_FALSE(ParseAroundLongString(R"({")" + filler + R"(":"a key"})"));
}

TEST(Repair, KeepsColumnsAndSoundText) {
  const std::pair<std::string, std::string> cases[] = {
      {R"(\ud83d\ude00 é 😀 \\ud83d)", R"(\ud83d\ude00 é 😀 \\ud83d)"},
      {R"(\ud83dx\ude00\ud83d\ud83d\ude00)", R"(\ufffdx\ufffd\ufffd\ud83d\ude00)"},
      {"a\xff\xc3 \xe2\x82", "a?? ??"},
      {"\xc0\x80 \xed\xa0\xbd \xf4\x90\x80\x80\\", "?? ??? ????\\"},
  };
  for (auto [text, expected] : cases) {
    RepairJsonText(text);
    EXPECT_EQ(text, expected);
  }
}

TEST(Message, IsClassified) {
  const std::string deep = std::string(100000, '[') + std::string(100000, ']');
  const std::pair<std::string, Message::Kind> cases[] = {
      {R"({"id":"1","method":"m"})", Message::kRequest},
      {R"({"method":"m","params":"\ud83d"})", Message::kNotification},
      {R"({"id":1,"result":null})", Message::kResponse},
      {R"({"id":null,"error":{}})", Message::kResponse},
      {R"({"id":1,"method":2})", Message::kInvalid},
      {R"({"id":[],"method":"m"})", Message::kInvalid},
      {R"({"id":1,"method":"m","params":)" + deep + "}", Message::kInvalid},
      {"[]", Message::kInvalid},
      {"{", Message::kInvalid},
  };
  for (const auto& [body, kind] : cases) {
    EXPECT_EQ(DecodeMessage({.body = body}).kind, kind) << body.substr(0, 80);
  }
}

TEST(Message, IsValidUtf8WhateverItHolds) {
  EXPECT_EQ(EncodeResult("1", "\xff"), R"({"id":"1","jsonrpc":"2.0","result":"�"})");
}

TEST(Uri, ReachesTheDiskOnlyForLocalFiles) {
  EXPECT_EQ(PathOfUri("file:///a%20b/c+%C3%a9%"), "/a b/c+é%");
  EXPECT_EQ(PathOfUri("file://localhost/a%41"), "/aA");
  EXPECT_EQ(PathOfUri("file:/a"), "/a");
  EXPECT_EQ(PathOfUri("file://host/a"), std::nullopt);
  EXPECT_EQ(PathOfUri("untitled:/a"), std::nullopt);
  EXPECT_EQ(UriOfPath("/a b/é#"), "file:///a%20b/%C3%A9%23");
}

TEST(Uri, SpellingsOfOneFileHaveOneKey) {
  for (const char* uri : {"file:///c%3A/a%20b/%c3%a9", "FILE://LocalHost/C:/a b/é",
                          "file:/c:/x/.././/%61%20b/%C3%A9"}) {
    EXPECT_EQ(UriKey(uri), UriKey("file:///c:/a b/é")) << uri;
  }
  for (const char* uri : {"file:///A%20b", "file:///a%2520b", "file://host/a b", "git:/a b"}) {
    EXPECT_NE(UriKey(uri), UriKey("file:///a b")) << uri;
  }
}

}  // namespace
}  // namespace graphdef
