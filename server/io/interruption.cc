#include "server/io/interruption.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <thread>

namespace graphdef {
namespace {

std::atomic<int> deferrals = 0;
std::atomic<int> recorded_signal = 0;

void EndProcessWith(int signal) {
  std::signal(signal, SIG_DFL);
  kill(getpid(), signal);
}

void RecordSignal(int signal) {
  recorded_signal = signal;
  if (deferrals == 0) EndProcessWith(signal);
}

void InstallHandlers() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU}) {
    // A signal that is ignored, as SIGHUP is under nohup, stays ignored.
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = RecordSignal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
  // With this signal ignored, a write beyond the file size limit fails with EFBIG.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

DeferredInterruption::DeferredInterruption() {
  static std::once_flag installed;
  std::call_once(installed, InstallHandlers);
  ++deferrals;
}

DeferredInterruption::~DeferredInterruption() {
  if (--deferrals == 0 && IsInterrupted()) EndProcessWith(recorded_signal);
}

bool IsInterrupted() { return recorded_signal != 0; }

void WaitForWrites() {
  while (deferrals > 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace graphdef
