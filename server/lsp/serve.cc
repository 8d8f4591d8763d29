// A reader thread frames and decodes messages. One event loop owns all state and all output, and
// hands long requests to a worker. One more thread ends the process once the client is gone,
// however busy or blocked the loop is.
#include "server/lsp/serve.h"

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <thread>

#include "protocol/framing.h"
#include "protocol/message.h"
#include "server/io/interruption.h"
#include "server/lsp/backlog.h"
#include "server/lsp/server.h"
#include "server/lsp/stdio_channel.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace graphdef {
namespace {

// How often to check whether config files have changed and the editor's process is still alive.
constexpr auto kWatchInterval = std::chrono::seconds(1);

// Pins glibc's mmap threshold. By default glibc raises it as large messages are freed, and from
// then on their memory stays in the reader thread's heap forever.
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
  [[noreturn]] void Run(int64_t editor_process) {
    NoteEditor(editor_process);
    std::thread([this] { ReadMessages(); }).detach();
    std::thread([this] { WatchClient(); }).detach();
    WatchConfigFiles();
    events_.run();
    Leave();
  }

 private:
  // Exits the process, from any thread, as soon as no file is being saved.
  [[noreturn]] void Leave() const {
    WaitForWrites();
    std::_Exit(exit_status_);
  }

  void ReadMessages() {
    FrameReader frames(stdio::Read);
    try {
      while (std::optional<ReceivedFrame> frame = frames.Next()) {
        Message message = DecodeMessage(std::move(*frame));
        if (message.method == "exit") break;
        if (message.method == "initialize") NoteEditor(Member(message.params, "processId"));
        backlog_.Add(message);
        asio::post(events_, [this, message = std::move(message)]() mutable { Handle(message); });
      }
    } catch (const std::bad_alloc&) {
      std::fputs("graphdef-ls: out of memory while reading a message\n", stderr);
    }
    asio::post(events_, [this] {
      server_.FinishLongRequests();
      events_.stop();
    });
  }

  void Handle(Message& message) {
    server_.Handle(message);
    backlog_.Remove(message);
    server_.CatchUp();
  }

  // Records the editor's process id for watching, but only if that process is visible. Inside a
  // container it is not, and the server must not take that for the editor having exited.
  void NoteEditor(const Json& process) {
    if (process.is_number_integer() && ProcessExists(process.get<int64_t>())) {
      editor_process_ = process.get<int64_t>();
    }
  }

  void WatchClient() const {
    while (!stdio::AwaitHangUp(kWatchInterval)) {
      if (editor_process_ != 0 && !ProcessExists(editor_process_)) break;
    }
    WaitForWrites();
    Leave();
  }

  void Send(const std::string& body) {
    // Update the status before sending, as the client may disconnect once `shutdown` is answered.
    exit_status_ = server_.exit_status();
    if (!stdio::Write(Framed(body))) Leave();
  }

  void WatchConfigFiles() {
    timer_.expires_after(kWatchInterval);
    timer_.async_wait([this](const asio::error_code&) {
      server_.RefreshConfigFiles();
      server_.CatchUp();
      WatchConfigFiles();
    });
  }

  Backlog backlog_;
  asio::io_context events_;
  asio::steady_timer timer_{events_};
  Server server_{backlog_, [this](const std::string& body) { Send(body); },
                 [this] { asio::post(events_, [this] { server_.CatchUp(); }); }};
  std::atomic<int> exit_status_ = server_.exit_status();
  std::atomic<int64_t> editor_process_ = 0;
};

}  // namespace

void ServeStdio(int64_t editor_process) {
  if (!stdio::IsOpen()) std::_Exit(EXIT_FAILURE);
  std::signal(SIGPIPE, SIG_IGN);
  ReturnLargeBuffersToSystem();
  Loop().Run(editor_process);
}

}  // namespace graphdef
