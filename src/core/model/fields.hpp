// Lets a type list the members that a snapshot stores and that the debugger shows.
#pragma once

/// A snapshot holds the members by position, and enumerators by value. So add both only at the
/// end, and remove neither: an older snapshot then leaves the new members at their defaults.
/// A type that has a member `reindex()` rebuilds there, after a load, what it does not list.
#define WEIR_FIELDS(...)                \
  template <typename Visitor>           \
  void fields(Visitor& visitor) {       \
    visitor(#__VA_ARGS__, __VA_ARGS__); \
  }                                     \
  template <typename Visitor>           \
  void fields(Visitor& visitor) const { \
    visitor(#__VA_ARGS__, __VA_ARGS__); \
  }
