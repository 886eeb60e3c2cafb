#include "kubernetes/object.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "codec/event_codec.hpp"
#include "codec/quantity.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir::kubernetes {

const Json& member(const Json& object, std::string_view key) {
  static const Json none;
  const auto found = object.find(key);
  return found != object.end() ? *found : none;
}

const std::string& text(const Json& value) {
  static const std::string none;
  return value.is_string() ? value.get_ref<const std::string&>() : none;
}

std::int64_t number(const Json& value, std::int64_t otherwise) {
  return value.is_number_integer() ? value.get<std::int64_t>() : otherwise;
}

std::string key_of(const Json& object) {
  const std::string& space = text(at(object, "metadata", "namespace"));
  return space + (space.empty() ? "" : "/") + text(at(object, "metadata", "name"));
}

/// The API server has checked the syntax, so only the size can be at fault.
std::int64_t thousandths(std::string_view quantity) {
  try {
    return parse_milli(quantity, {}).count;
  } catch (const BadField&) {
    return limits::quantity * 1000;
  }
}

std::string amount_for_event(const std::string& resource, std::int64_t milli) {
  return resource == "memory" ? std::to_string((milli + 999) / 1000) : fmt::format("{}m", milli);
}

bool counts_gpus(std::string_view resource) {
  return resource.ends_with("/gpu");
}

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

std::string as_name(const std::string& text) {
  if (text.size() <= limits::name_bytes) {
    return text;
  }
  const std::string digest = digest_of(text);
  return printable(text, limits::name_bytes - digest.size()) + digest;
}

std::string to_bytes(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Event checked_event(const char* payload, Json body) {
  Json event;
  event[payload] = std::move(body);
  auto decoded = decode_event(to_bytes(event), Format::json);
  if (const auto* reject = std::get_if<Reject>(&decoded)) {
    throw Unusable{reject->field + (reject->field.empty() ? "" : ": ") + reject->message};
  }
  return std::get<Event>(std::move(decoded));
}

}  // namespace weir::kubernetes
