#include "core/support/parallel.h"

#include <algorithm>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

namespace graphdef {
namespace {

std::atomic<ptrdiff_t>& SpareCores() {
  static std::atomic<ptrdiff_t> count = ptrdiff_t{std::thread::hardware_concurrency()} - 1;
  return count;
}

// A thread on a spare core, if there is one and the system lets us start it.
class HelperThread {
 public:
  explicit HelperThread(bool wanted) {
    if (!wanted) return;
    try {
      if (SpareCores()-- > 0) pool_.emplace(1);
    } catch (const std::system_error&) {
      pool_.reset();
    }
    if (!pool_) ++SpareCores();
  }
  HelperThread(const HelperThread&) = delete;
  HelperThread& operator=(const HelperThread&) = delete;
  ~HelperThread() {
    if (pool_) ++SpareCores();
  }

  explicit operator bool() const { return pool_.has_value(); }

  void RunBeside(const std::function<void()>& own, const std::function<void()>& helpers) {
    const auto run = [](const std::function<void()>& work, std::exception_ptr& error) {
      try {
        work();
      } catch (...) {
        error = std::current_exception();
      }
    };
    std::exception_ptr own_error;
    std::exception_ptr helpers_error;
    asio::post(*pool_, [&] { run(helpers, helpers_error); });
    run(own, own_error);
    pool_->join();
    if (own_error || helpers_error) std::rethrow_exception(own_error ? own_error : helpers_error);
  }

 private:
  std::optional<asio::thread_pool> pool_;
};

// The state that the two ends of a pipeline share.
class Pipe {
 public:
  void Produce(const std::function<bool(size_t)>& produce) {
    const Closer closer{*this};
    for (bool more = true; more && Await([&] { return produced_ - consumed_ < kPipelineSlots; });) {
      more = produce(produced_ % kPipelineSlots);
      Advance(produced_);
    }
  }

  void Consume(const std::function<void(size_t)>& consume) {
    const Closer closer{*this};
    while (Await([&] { return consumed_ < produced_; })) {
      consume(consumed_ % kPipelineSlots);
      Advance(consumed_);
    }
  }

 private:
  // Tells the other end not to wait for this one, however it stops.
  struct Closer {
    Pipe& pipe;
    ~Closer() {
      const std::scoped_lock lock(pipe.mutex_);
      pipe.closed_ = true;
      pipe.changed_.notify_one();
    }
  };

  // Returns false if `ready` is false and will stay so.
  template <typename Ready>
  bool Await(const Ready& ready) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || ready(); });
    return ready();
  }

  void Advance(size_t& count) {
    std::unique_lock lock(mutex_);
    ++count;
    // Waking a thread costs as much as a small batch, so it gets half of the slots to work on.
    const bool wakes = produced_ - consumed_ == kPipelineSlots / 2;
    lock.unlock();
    if (wakes) changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t produced_ = 0;
  size_t consumed_ = 0;
  bool closed_ = false;
};

}  // namespace

void SetSpareCores(size_t count) {
  SpareCores() = static_cast<ptrdiff_t>(std::min<size_t>(count, PTRDIFF_MAX));
}

bool IsWorthAThread([[maybe_unused]] size_t size) {
#ifdef GRAPHDEF_SANITIZE_THREADS
  return true;  // The tests' graphs are small, and ThreadSanitizer must see them split.
#else
  return size >= size_t{512} << 10;
#endif
}

void RunBoth(bool in_parallel, const std::function<void()>& first,
             const std::function<void()>& second) {
  if (HelperThread helper(in_parallel); helper) return helper.RunBeside(first, second);
  first();
  second();
}

void RunPipeline(bool in_parallel, const std::function<bool(size_t)>& produce,
                 const std::function<void(size_t)>& consume) {
  if (HelperThread helper(in_parallel); helper) {
    Pipe pipe;
    return helper.RunBeside([&] { pipe.Consume(consume); }, [&] { pipe.Produce(produce); });
  }
  for (bool more = true; more;) {
    more = produce(0);
    consume(0);
  }
}

}  // namespace graphdef
