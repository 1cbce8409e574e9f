#include "flamediff/base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace flamediff {
namespace {

/// The jobs of one call of `parallel_for`.
class JobGroup {
 public:
  JobGroup(std::size_t count, const std::function<void(std::size_t)>& job)
      : job_(&job), failures_(count) {}

  void run_jobs() {
    const JobGroup* const outer_group = std::exchange(current_group, this);
    for (std::size_t index = 0; (index = next_index_++) < failures_.size();) {
      try {
        (*job_)(index);
      } catch (...) {
        failures_[index] = std::current_exception();
        next_index_ = failures_.size();
      }
    }
    current_group = outer_group;
  }

  [[nodiscard]] bool has_unstarted_job() const { return next_index_ < failures_.size(); }

  [[nodiscard]] bool is_nested_in(const JobGroup* ancestor) const {
    return parent_ == ancestor || (parent_ != nullptr && parent_->is_nested_in(ancestor));
  }

  void rethrow_first_failure() const {
    for (const std::exception_ptr& failure : failures_) {
      if (failure) std::rethrow_exception(failure);
    }
  }

  /// The threads in `run_jobs` besides the caller of `parallel_for`. The pool's mutex guards it.
  std::size_t worker_count = 0;

 private:
  // NOLINTNEXTLINE(*-avoid-non-const-global-variables)
  static inline thread_local const JobGroup* current_group = nullptr;

  const std::function<void(std::size_t)>* job_;
  const JobGroup* parent_ = current_group;
  std::vector<std::exception_ptr> failures_;  ///< By job.
  std::atomic<std::size_t> next_index_ = 0;
};

/// The scheduler may queue a new thread behind its creator for milliseconds while a CPU is idle.
void migrate_to_other_cpu(std::thread& thread) {
  cpu_set_t allowed_cpus;
  if (sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus) != 0) return;
  cpu_set_t other_cpus = allowed_cpus;
  CPU_CLR(sched_getcpu(), &other_cpus);
  pthread_setaffinity_np(thread.native_handle(), sizeof other_cpus, &other_cpus);
  pthread_setaffinity_np(thread.native_handle(), sizeof allowed_cpus, &allowed_cpus);
}

/// Threads start on demand and run until the process exits.
class ThreadPool {
 public:
  void run_group(JobGroup& group, std::size_t job_count) {
    std::unique_lock lock(mutex_);
    while (thread_count_ < get_concurrency_limit() && idle_count_ + 1 < job_count) start_thread();
    groups_.push_back(&group);
    notify_threads();
    lock.unlock();
    group.run_jobs();
    lock.lock();
    std::erase(groups_, &group);
    // Only a nested group's jobs cannot be waiting for a job that is lower on this thread's stack.
    while (group.worker_count > 0) run_group_or_wait(&group, lock);
  }

 private:
  void start_thread() {
    std::thread thread([this] {
      // The main thread handles these, and blocks them while it replaces output files.
      sigset_t interrupts;
      sigemptyset(&interrupts);
      for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&interrupts, number);
      pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
      std::unique_lock lock(mutex_);
      for (--idle_count_;;) run_group_or_wait(nullptr, lock);
    });
    migrate_to_other_cpu(thread);
    thread.detach();
    ++thread_count_;
    ++idle_count_;
  }

  /// Joins the oldest group in `ancestor`, which has the largest jobs. Null stands for any group.
  void run_group_or_wait(const JobGroup* ancestor, std::unique_lock<std::mutex>& lock) {
    const auto entry = std::ranges::find_if(groups_, [&](const JobGroup* group) {
      return group->has_unstarted_job() && group->is_nested_in(ancestor);
    });
    if (entry == groups_.end()) return wait_for_notification(lock);
    JobGroup& group = **entry;
    ++group.worker_count;
    lock.unlock();
    group.run_jobs();
    lock.lock();
    if (--group.worker_count == 0) notify_threads();
  }

  /// Spins first, since many groups take less time than a sleeping thread takes to wake up.
  void wait_for_notification(std::unique_lock<std::mutex>& lock) {
    constexpr std::chrono::microseconds kSpinDuration(300);
    const std::uint32_t seen_count = notification_count_;
    ++idle_count_;
    lock.unlock();
    const auto deadline = std::chrono::steady_clock::now() + kSpinDuration;
    while (notification_count_ == seen_count && std::chrono::steady_clock::now() < deadline)
      std::this_thread::yield();
    notification_count_.wait(seen_count);
    while (!lock.try_lock()) std::this_thread::yield();
    --idle_count_;
  }

  void notify_threads() {
    ++notification_count_;
    notification_count_.notify_all();
  }

  std::mutex mutex_;
  std::vector<JobGroup*> groups_;
  std::size_t thread_count_ = 1;  ///< The main thread is one.
  std::size_t idle_count_ = 0;
  std::atomic<std::uint32_t> notification_count_ = 0;
};

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count == 0) return;
  if (count == 1) return job(0);
  static ThreadPool& pool = *new ThreadPool;  // Never destroyed, since its threads never end.
  JobGroup group(count, job);
  pool.run_group(group, count);
  group.rethrow_first_failure();
}

void parallel_for_if_large(std::size_t step_count, std::size_t count,
                           const std::function<void(std::size_t)>& job) {
  if (step_count >= kMinParallelSteps) return parallel_for(count, job);
  for (std::size_t index = 0; index < count; ++index) job(index);
}

void parallel_for_ranges(std::size_t count, std::size_t steps_per_index,
                         const std::function<void(std::size_t, std::size_t)>& job) {
  const std::size_t range_size = std::max<std::size_t>(1, kMinParallelSteps / steps_per_index);
  parallel_for((count + range_size - 1) / range_size, [&](std::size_t index) {
    job(index * range_size, std::min(count, (index + 1) * range_size));
  });
}

void parallel_invoke(std::size_t step_count, std::initializer_list<std::function<void()>> jobs) {
  parallel_for_if_large(step_count, jobs.size(), [&](std::size_t index) { jobs.begin()[index](); });
}

}  // namespace flamediff
