#include "core/support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <latch>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace graphdef {
namespace {

std::atomic<ptrdiff_t>& SpareCores() {
  static std::atomic<ptrdiff_t> count = static_cast<ptrdiff_t>(CoreCount()) - 1;
  return count;
}

// Linux can keep a new thread on its creator's core for milliseconds while another core is idle.
// LeaveCore moves the calling thread away once, and leaves it free to go anywhere afterwards.
#ifdef __linux__
int CurrentCore() { return sched_getcpu(); }

void LeaveCore(int core) {
  cpu_set_t allowed;
  if (core < 0 || core != CurrentCore() || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}
#else
int CurrentCore() { return 0; }
void LeaveCore(int /*core*/) {}
#endif

// Threads on the spare cores, as far as there are any and the system lets us start them.
class HelperThreads {
 public:
  explicit HelperThreads(size_t wanted) {
    try {
      while (pools_.size() < wanted && TakeCore())
        pools_.push_back(std::make_unique<asio::thread_pool>(1));
    } catch (const std::system_error&) {
      ++SpareCores();
    }
  }
  HelperThreads(const HelperThreads&) = delete;
  HelperThreads& operator=(const HelperThreads&) = delete;
  ~HelperThreads() { SpareCores() += static_cast<ptrdiff_t>(pools_.size()); }

  bool empty() const { return pools_.empty(); }

  // Calls `work` with 0 on this thread, and with the numbers from 1 on the helpers.
  void RunOnEach(const std::function<void(size_t)>& work) {
    std::vector<std::exception_ptr> errors(pools_.size() + 1);
    const auto run = [&](size_t thread) {
      try {
        work(thread);
      } catch (...) {
        errors[thread] = std::current_exception();
      }
    };
    const int own_core = CurrentCore();
    std::latch started(static_cast<ptrdiff_t>(pools_.size()));
    for (size_t thread = 1; thread <= pools_.size(); ++thread) {
      asio::post(*pools_[thread - 1], [&, thread] {
        LeaveCore(own_core);
        started.count_down();
        run(thread);
      });
    }
    started.wait();  // A helper that is queued on this core cannot leave it before it runs.
    run(0);
    for (const auto& pool : pools_) pool->join();
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  }

 private:
  static bool TakeCore() {
    if (SpareCores()-- > 0) return true;
    ++SpareCores();
    return false;
  }

  // Each has one thread, because a pool hangs if it can start only some of its threads.
  std::vector<std::unique_ptr<asio::thread_pool>> pools_;
};

// The state that the threads of RunInOrder share.
class OrderedRun {
 public:
  explicit OrderedRun(const OrderedWork& work) : work_(work) {}

  void Run(size_t thread) {
    try {
      if (thread == 0) {
        Commit();
      } else {
        Help(thread);
      }
    } catch (...) {
      Stop();
      throw;
    }
    if (thread == 0) Stop();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void Commit() {
    Lock lock(mutex_);
    while (!is_stopped_ && committed_ < work_.count) {
      const size_t item = committed_;
      const bool is_claimed = item < claimed_;
      if (is_claimed && !is_prepared_[item % OrderedWork::kWindow]) {
        PrepareOrWait(0, lock);
        continue;
      }
      if (!is_claimed) ++claimed_;
      lock.unlock();
      if (!work_.commit(item, is_claimed)) return;
      lock.lock();
      is_prepared_[committed_++ % OrderedWork::kWindow] = false;
      changed_.notify_all();
    }
  }

  void Help(size_t thread) {
    Lock lock(mutex_);
    while (!is_stopped_ && claimed_ < work_.count) PrepareOrWait(thread, lock);
  }

  void PrepareOrWait(size_t thread, Lock& lock) {
    if (claimed_ == std::min(work_.count, committed_ + OrderedWork::kWindow))
      return changed_.wait(lock);
    const size_t item = claimed_++;
    lock.unlock();
    work_.prepare(item, thread);
    lock.lock();
    is_prepared_[item % OrderedWork::kWindow] = true;
    changed_.notify_all();
  }

  void Stop() {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
    changed_.notify_all();
  }

  const OrderedWork& work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t claimed_ = 0;  // How many items some thread has started on.
  size_t committed_ = 0;
  std::array<bool, OrderedWork::kWindow> is_prepared_ = {};
  bool is_stopped_ = false;
};

}  // namespace

size_t CoreCount() {
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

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
  if (HelperThreads helpers(in_parallel ? 1 : 0); !helpers.empty())
    return helpers.RunOnEach([&](size_t thread) { (thread == 0 ? first : second)(); });
  first();
  second();
}

void RunInOrder(bool in_parallel, const OrderedWork& work) {
  OrderedRun run(work);
  HelperThreads(in_parallel ? OrderedWork::kMaxThreads - 1 : 0).RunOnEach([&](size_t thread) {
    run.Run(thread);
  });
}

}  // namespace graphdef
