// Rents nodes for the jobs that cannot wait, within budgets, and gives them back.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>
#include "core/fleet/queue.hpp"
#include "core/fleet/recorder.hpp"
#include "core/model/agenda.hpp"
#include "core/overflow/stock.hpp"

namespace weir {

/// Nothing here is stored: it follows from the queue and from the ledger's rentals.
class Provisioner {
 public:
  Provisioner(Queue& queue, Recorder& recorder, const Context& context)
      : queue_(queue), recorder_(recorder), context_(context) {}

  /// Before the queue hears of a change to the job.
  void note_refusals(JobId job, const std::optional<Wants>& wants);
  /// After that.
  void note(JobId job);
  /// Before the placing: lets the jobs whose time has come onto rented nodes. With `anew`, all is
  /// as after a restore.
  void begin(bool anew);
  /// After the placing: requests nodes and gives them back, if a review is due.
  void end();
  [[nodiscard]] std::optional<EngineTime> wake() const;

 private:
  /// When each job has to start, on one clock.
  class Starts {
   public:
    void set(JobId job, std::optional<Duration> time);
    /// Those up to `time` that have not been taken since they were set, or since `rewind`.
    std::vector<JobId> take(Duration time) { return pending_.take_due(time); }
    void rewind();
    [[nodiscard]] std::optional<Duration> next() const { return pending_.first(); }

   private:
    std::map<JobId, Duration> times_;
    Agenda<JobId, Duration> pending_;
  };

  /// Null for a job with no task that waits or has been refused.
  [[nodiscard]] const Wants* wants_of(JobId job) const;
  /// Its tasks that back off from a lender.
  [[nodiscard]] std::int64_t rebuffed_tasks(JobId job) const;
  void take_stock();
  [[nodiscard]] bool wants_nodes(JobId job) const;
  void serve(JobId job);
  /// Returns whether the job's tasks are all provided for.
  bool serve_from(Stock& stock, const Wants& wants, const Lodgers& lodgers, std::int64_t& tasks);
  void request(Stock& stock, const Wants& wants, Duration term);
  void tend(const Rentals::Entry& entry);
  void tend_running(const Rentals::Entry& entry, Stock* stock);
  void give_back(Rental rental, std::string why);
  void record(Change change, std::string cluster = {});

  Queue& queue_;
  Recorder& recorder_;
  const Context& context_;
  Starts by_deadline_;  // On the wall clock.
  Starts by_wait_;      // On the engine's.
  std::set<JobId> pressed_;
  std::map<JobId, Wants>
      refused_;  // Jobs with a deadline that back off, and so may be out of the queue.
  std::optional<EngineTime> review_;
  EngineTime last_review_;
  std::uint64_t seen_ = 0;     // The version of the rentals.
  std::vector<Stock> stocks_;  // Of the review in progress.
};

}  // namespace weir
