#include "core/channel/gauge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/channel/decay.hpp"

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
  if (rise_ && rise_->first_reading && at - rise_->since >= policy.spike) {
    rise_.reset();  // It has lasted. Whatever comes on top of it has yet to.
  }
  const double base = rise_ && at - rise_->since < policy.spike ? rise_->from : level_;
  if (sample - base <= policy.threshold * std::max(base, scale)) {
    rise_.reset();
  } else if (!rise_) {
    rise_ = Rise{at, level_, sample, !last_sample_};
  }
  const double move = std::abs(sample - level_);
  // A second reading of the same moment has no weight in time, so a worse one is held like a jump.
  const bool outbid = at == last_sample_ && sample > std::max(last_value_, level_);
  if (!last_sample_) {
    restart(at, sample, 0);
  } else if (outbid || (move > jump_fraction * level_ && move > policy.threshold * scale)) {
    follow_jump(at, sample, policy);
  } else if (at > *last_sample_) {
    jump_.reset();
    smooth(at, sample, scale, policy);
  }
  last_sample_ = at;
  last_value_ = sample;
  const bool lasting = rise_ && at - rise_->since >= policy.spike;
  confirmed_ = std::min({level_, sample, rise_ && !lasting ? rise_->from : level_});
  forecast_ = policy.prediction && lasting
                  ? forecast(*rise_, at, sample, std::max(policy.lookahead, policy.cycle))
                  : 0;

  const auto publish = [&](double& published, double value) {
    const double step = policy.threshold * std::max(published, scale);
    return (settled_ || std::abs(value - published) > step) &&
           std::exchange(published, value) != value;
  };
  const bool moved = publish(published_, jump_ ? std::max(level_, jump_->worst) : level_);
  const bool foreseen = publish(expected_, std::max(published_, forecast_));
  expected_ = std::max(expected_, published_);
  return moved || foreseen;
}

/// The trend takes a small step for the start of a ramp. So the forecast climbs no faster than the
/// samples have since the first one of the rise.
double Gauge::forecast(const Rise& rise, WallTime at, double sample, Duration ahead) const {
  const double slope = at > rise.since ? (sample - rise.first) / seconds(at - rise.since) : 0;
  return std::min(trend_.forecast(ahead), sample + (std::max(slope, 0.0) * seconds(ahead)));
}

void Gauge::restart(WallTime at, double sample, double slope) {
  last_smoothed_ = at;
  window_.clear();
  jump_.reset();
  trend_.restart(sample, slope);
  level_ = sample;
  settled_ = slope == 0;
}

void Gauge::follow_jump(WallTime at, double sample, const ChannelPolicy& policy) {
  if (!jump_ || (jump_->first > level_) != (sample > level_)) {
    jump_ = Jump{at, sample, sample};
  }
  jump_->worst = std::max(jump_->worst, sample);
  settled_ = false;
  if (at - jump_->since < policy.spike) {
    return;
  }
  // A step has no slope. A steep ramp has one, which shows both before and within the jump.
  double slope = 0;
  if (at > jump_->since && jump_->since > last_smoothed_) {
    slope = std::min((jump_->first - level_) / seconds(jump_->since - last_smoothed_),
                     (sample - jump_->first) / seconds(at - jump_->since));
  }
  // The history describes a level that is gone. Smoothing towards the new one would hand back
  // capacity that the unconfirmed jump had already taken away.
  restart(at, sample, std::max(slope, 0.0));
}

void Gauge::smooth(WallTime at, double sample, double scale, const ChannelPolicy& policy) {
  const Duration elapsed = at - std::exchange(last_smoothed_, at);
  if (window_.empty()) {
    window_.push_back({elapsed, level_});  // The first sample stands for an interval too.
  }
  trend_.observe(elapsed, sample);
  const double mean = slide_window({elapsed, sample}, policy.window);
  level_ += (1 - Decay{1 - policy.smoothing}.after(seconds(elapsed))) * (mean - level_);

  const double tolerance = settled_fraction * std::max(sample, policy.threshold * scale);
  settled_ = std::abs(mean - sample) <= tolerance && std::abs(level_ - sample) <= tolerance;
  if (settled_) {
    level_ = sample;
    trend_.restart(sample, 0);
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
