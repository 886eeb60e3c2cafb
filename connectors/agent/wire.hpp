// The agent's connection to Weir: decisions in, events out.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "agent/config.hpp"
#include "agent/saved.hpp"
#include "connectors/kafka/bell.hpp"
#include "runtime/ports.hpp"

namespace weir::agent {

struct Received {
  PublishedDecision published;
  bool history = false;  // From before this agent first ran. Only a gateway has a use for it.
};

/// No call blocks. The bell that it was given rings when there is news.
class Wire : public Port {
 public:
  /// Rises each time that Weir's topics can be reached anew, and is 0 while they cannot.
  virtual int connection() = 0;
  /// Whether all has been read that was waiting when the connection was made.
  [[nodiscard]] virtual bool caught_up() const = 0;
  /// Whether nothing more will ever come.
  [[nodiscard]] virtual bool ended() const { return false; }

  virtual std::optional<Received> next() = 0;
  [[nodiscard]] virtual std::optional<Positions> positions() const { return std::nullopt; }
  /// With no connection it is dropped.
  virtual void send(const Event& event) = 0;
};

/// With no positions, it obeys only what comes from now on. Throws InputError.
std::unique_ptr<Wire> kafka_wire(const AgentConfig& config, std::optional<Positions> positions,
                                 kafka::Bell& bell);
/// JSON lines on standard input and output.
std::unique_ptr<Wire> stdio_wire(kafka::Bell& bell);

void print_event(const Event& event);

}  // namespace weir::agent
