#include "core/channel/gauge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weir {
namespace {

/// A move of more than this part of the level is a jump.
constexpr double jump_fraction = 0.5;
/// An EWMA never quite arrives; within this part of its target it is taken to have.
constexpr double settled_fraction = 1e-3;
/// Samples closer together than this part of the window are merged, which bounds its memory.
constexpr int spans_per_window = 10;

double seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace

bool Gauge::observe(WallTime at, double sample, double scale, const ChannelPolicy& policy) {
  if (last_sample_ && at < *last_sample_) {
    return false;
  }
  const double move = std::abs(sample - level_);
  if (!last_sample_) {
    restart(at, sample);
  } else if (move > jump_fraction * level_ && move > policy.threshold * scale) {
    follow_jump(at, sample, policy);
  } else {
    jump_.reset();
    smooth(at, sample, scale, policy);
  }
  last_sample_ = at;

  const double cautious = jump_ ? std::max(level_, jump_->sample) : level_;
  const double step = policy.threshold * std::max(published_, scale);
  if (!settled_ && std::abs(cautious - published_) <= step) {
    return false;
  }
  return std::exchange(published_, cautious) != cautious;
}

void Gauge::restart(WallTime at, double sample) {
  last_smoothed_ = at;
  window_.clear();
  jump_.reset();
  level_ = sample;
  settled_ = true;
}

void Gauge::follow_jump(WallTime at, double sample, const ChannelPolicy& policy) {
  if (!jump_ || (jump_->sample > level_) != (sample > level_)) {
    jump_ = Jump{at, sample};
  }
  jump_->sample = std::max(jump_->sample, sample);
  settled_ = false;
  // The history describes a level that is gone. Smoothing towards the new one would hand back
  // capacity that the unconfirmed jump had already taken away.
  if (at - jump_->since >= policy.spike) {
    restart(at, sample);
  }
}

void Gauge::smooth(WallTime at, double sample, double scale, const ChannelPolicy& policy) {
  const Duration elapsed = at - std::exchange(last_smoothed_, at);
  if (elapsed == Duration{}) {
    return;
  }
  if (window_.empty()) {
    window_.push_back({elapsed, level_});  // The first sample stands for an interval too.
  }
  const double mean = slide_window({elapsed, sample}, policy.window);
  level_ += (1 - std::pow(1 - policy.smoothing, seconds(elapsed))) * (mean - level_);

  const double tolerance = settled_fraction * std::max(sample, policy.threshold * scale);
  settled_ = std::abs(mean - sample) <= tolerance && std::abs(level_ - sample) <= tolerance;
  if (settled_) {
    level_ = sample;
  }
}

/// A sample stands for the time since the one before it. Returns the mean over the window.
double Gauge::slide_window(Span span, Duration window) {
  if (span.length >= window) {
    window_.assign(1, span);
    return span.mean;
  }
  Span& newest = window_.back();
  if (newest.mean == span.mean || newest.length < window / spans_per_window) {
    newest.length += span.length;
    newest.mean += (span.mean - newest.mean) * seconds(span.length) / seconds(newest.length);
  } else {
    window_.push_back(span);
  }

  Duration covered{};
  double sum = 0;
  auto oldest = window_.end();
  while (oldest != window_.begin() && covered < window) {
    --oldest;
    oldest->length = std::min(oldest->length, window - covered);
    covered += oldest->length;
    sum += oldest->mean * seconds(oldest->length);
  }
  window_.erase(window_.begin(), oldest);
  return sum / seconds(covered);
}

bool HealthLatch::observe(WallTime at, bool healthy) {
  if (at < last_report_) {
    return false;
  }
  last_report_ = at;
  return std::exchange(healthy_, healthy) != healthy;
}

}  // namespace weir
