// A reader thread frames and decodes messages. One event loop owns all state and all output.
#include "server/lsp/serve.h"

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <limits>
#include <thread>

#include "protocol/framing.h"
#include "protocol/message.h"
#include "server/lsp/backlog.h"
#include "server/lsp/server.h"
#include "server/lsp/stdio_channel.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace graphdef {
namespace {

// How often the config files and the editor's process are looked at.
constexpr auto kWatchInterval = std::chrono::seconds(1);

// Left alone, glibc raises this threshold as large messages come and go, and then keeps their
// memory in the reader thread's heap for good.
void ReturnLargeBuffersToSystem() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}

bool ProcessExists(int64_t id) {
  return id > 0 && id <= std::numeric_limits<pid_t>::max() &&
         (kill(static_cast<pid_t>(id), 0) == 0 || errno == EPERM);
}

class Loop {
 public:
  int Run() {
    std::thread reader([this] { ReadMessages(); });
    Watch();
    events_.run();
    channel_.StopReading();
    reader.join();
    return server_.exit_status();
  }

 private:
  void ReadMessages() {
    FrameReader frames([this](char* buffer, size_t size) { return channel_.Read(buffer, size); });
    try {
      while (std::optional<ReceivedFrame> frame = frames.Next()) {
        Message message = DecodeMessage(std::move(*frame));
        if (message.method == "exit") break;
        backlog_.Add(message);
        asio::post(events_, [this, message = std::move(message)]() mutable { Handle(message); });
      }
    } catch (const std::bad_alloc&) {
      std::fputs("graphdef-ls: out of memory while reading a message\n", stderr);
    }
    asio::post(events_, [this] { events_.stop(); });
  }

  void Handle(Message& message) {
    if (message.method == "initialize") WatchEditor(Member(message.params, "processId"));
    server_.Handle(message);
    backlog_.Remove(message);
    server_.CatchUp();
  }

  // From inside a container the editor's process is invisible, which is no reason to leave.
  void WatchEditor(const Json& process) {
    if (process.is_number_integer() && ProcessExists(process.get<int64_t>())) {
      editor_process_ = process.get<int64_t>();
    }
  }

  void Send(const std::string& body) {
    if (!StdioChannel::Write(Framed(body))) events_.stop();
  }

  void Watch() {
    timer_.expires_after(kWatchInterval);
    timer_.async_wait([this](const asio::error_code&) {
      if (editor_process_ && !ProcessExists(*editor_process_)) return events_.stop();
      server_.RefreshConfigFiles();
      server_.CatchUp();
      Watch();
    });
  }

  StdioChannel channel_;
  Backlog backlog_;
  asio::io_context events_;
  asio::steady_timer timer_{events_};
  Server server_{backlog_, [this](const std::string& body) { Send(body); }};
  std::optional<int64_t> editor_process_;
};

}  // namespace

int ServeStdio() {
  ReturnLargeBuffersToSystem();
  return Loop().Run();
}

}  // namespace graphdef
