#include "codec/image_codec.hpp"

#include <absl/container/flat_hash_map.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/wire_format_lite.h>

#include <any>
#include <bit>
#include <cstdint>
#include <typeindex>

#include "codec/image_format.hpp"
#include "codec/journal_message.hpp"
#include "codec/record.hpp"
#include "core/fleet/image.hpp"

namespace weir {
namespace image {
namespace {

namespace io = google::protobuf::io;
using Wire = google::protobuf::internal::WireFormatLite;

constexpr std::int64_t first_repeat = 2;

class Writer {
 public:
  template <typename Value>
  static std::string bytes_of(const Value& value) {
    std::string bytes;
    io::StringOutputStream sink{&bytes};
    Writer{sink}.put(value);
    return bytes;
  }

  template <typename... Members>
  void operator()(const char* /*names*/, const Members&... members) {
    put(sizeof...(members));
    (put(members), ...);
  }

 private:
  explicit Writer(io::StringOutputStream& sink) : out_(&sink) {}

  void put(double value) { out_.WriteLittleEndian64(std::bit_cast<std::uint64_t>(value)); }

  void put(const std::string& text) {
    put(text.size());
    out_.WriteString(text);
  }

  void put(const Policy& policy) {
    v1::Policy stored;
    store_policy(policy, stored);
    put(stored.SerializeAsString());
  }

  /// Which values share one object depends on the engine's past, so repeats are found by value.
  template <typename Value>
  void put(const std::shared_ptr<const Value>& pointer) {
    if (!pointer) {
      put(0);
    } else if (const auto known = by_address_.find(pointer.get()); known != by_address_.end()) {
      put(known->second);
    } else {
      std::pair key{std::type_index{typeid(Value)}, bytes_of(*pointer)};
      auto equal = by_value_.find(key);
      if (equal != by_value_.end()) {
        put(equal->second);
      } else {
        put(1);
        put(*pointer);
        equal = by_value_.emplace(std::move(key), std::ssize(by_value_) + first_repeat).first;
      }
      by_address_[pointer.get()] = equal->second;
    }
  }

  template <typename Value>
  void put(const Value& value) {
    if constexpr (Whole<Value>) {
      out_.WriteVarint64(Wire::ZigZagEncode64(static_cast<std::int64_t>(value)));
    } else if constexpr (std::is_pointer_v<Value>) {
      put(*value);
    } else if constexpr (HasFields<const Value, Writer>) {
      value.fields(*this);
    } else if constexpr (is_a<Value, Amount>) {
      put(value.count);
    } else if constexpr (is_a<Value, std::chrono::duration>) {
      put(value.count());
    } else if constexpr (is_a<Value, std::chrono::time_point>) {
      put(value.time_since_epoch());
    } else if constexpr (is_a<Value, std::optional>) {
      put(value.has_value());
      if (value) {
        put(*value);
      }
    } else if constexpr (is_a<Value, std::pair>) {
      put(value.first);
      put(value.second);
    } else if constexpr (Map<Value>) {
      put(value.size());
      for (const auto* entry : in_key_order(value)) {
        put(*entry);
      }
    } else {
      put(value.size());
      for (const auto& item : value) {
        put(item);
      }
    }
  }

  io::CodedOutputStream out_;
  absl::flat_hash_map<const void*, std::int64_t> by_address_;
  absl::flat_hash_map<std::pair<std::type_index, std::string>, std::int64_t> by_value_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes)
      : in_(std::bit_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}

  template <typename Value>
  void read_all(Value& value) {
    get(value);
    require(in_.BytesUntilLimit() == 0);
  }

  template <typename... Members>
  void operator()(const char* /*names*/, Members&... members) {
    std::size_t left = count();
    if (left > sizeof...(members)) {
      throw NewerFormat{"it holds state that this Weir does not know; run a newer Weir"};
    }
    const auto get_if_stored = [&](auto& member) {
      if (left > 0) {
        --left;
        get(member);
      }
      require(present(member));
    };
    (get_if_stored(members), ...);
  }

 private:
  static void require(bool holds) {
    if (!holds) {
      throw JournalError{"its state is malformed"};
    }
  }

  /// Only a migration is ever absent.
  template <typename Value>
  static bool present(const Value& value) {
    if constexpr (is_a<Value, std::shared_ptr>) {
      return value || std::is_same_v<Value, std::shared_ptr<const Move>>;
    }
    return true;
  }

  std::int64_t number() {
    std::uint64_t raw = 0;
    require(in_.ReadVarint64(&raw));
    return Wire::ZigZagDecode64(raw);
  }

  /// Of things that take a byte or more each.
  std::size_t count() {
    const std::int64_t value = number();
    require(value >= 0 && value <= in_.BytesUntilLimit());
    return static_cast<std::size_t>(value);
  }

  void get(double& value) {
    std::uint64_t raw = 0;
    require(in_.ReadLittleEndian64(&raw));
    value = std::bit_cast<double>(raw);
  }

  void get(std::string& text) { require(in_.ReadString(&text, static_cast<int>(count()))); }

  void get(Policy& policy) {
    v1::Policy stored;
    require(parse_protobuf(next<std::string>(), stored));
    policy = load_policy(stored);
  }

  template <typename Value>
  void get(std::shared_ptr<const Value>& pointer) {
    const std::int64_t mark = number();
    if (mark == 1) {
      pointer = std::make_shared<const Value>(next<Value>());
      shared_.emplace_back(pointer);
    } else if (mark != 0) {
      require(mark >= first_repeat && mark - first_repeat < std::ssize(shared_));
      const auto* earlier = std::any_cast<std::shared_ptr<const Value>>(
          &shared_[static_cast<std::size_t>(mark - first_repeat)]);
      require(earlier != nullptr);
      pointer = *earlier;
    }
  }

  template <typename Item, std::size_t Size>
  void get(std::array<Item, Size>& items) {
    const std::size_t stored = count();
    require(stored <= Size);
    std::for_each_n(items.begin(), stored, [&](Item& item) { get(item); });
  }

  template <typename Value>
  void get(Value& value) {
    if constexpr (Whole<Value>) {
      value = static_cast<Value>(number());
    } else if constexpr (HasFields<Value, Reader>) {
      value.fields(*this);
      if constexpr (requires { value.reindex(); }) {
        value.reindex();
      }
    } else if constexpr (is_a<Value, Amount> || is_a<Value, std::chrono::duration>) {
      value = Value{number()};
    } else if constexpr (is_a<Value, std::chrono::time_point>) {
      value = Value{Duration{number()}};
    } else if constexpr (is_a<Value, std::optional>) {
      if (number() != 0) {
        value = next<typename Value::value_type>();
      }
    } else if constexpr (is_a<Value, std::pair>) {
      get(value.first);
      get(value.second);
    } else if constexpr (Map<Value>) {
      for (std::size_t left = count(); left > 0; --left) {
        auto key = next<typename Value::key_type>();
        value.emplace_hint(value.end(), std::move(key), next<typename Value::mapped_type>());
      }
    } else {
      const std::size_t items = count();
      if constexpr (is_a<Value, std::vector>) {
        // A damaged count must not take more memory than the bytes could fill.
        constexpr std::size_t usual_most = 64;
        value.reserve(std::min(items, usual_most));
      }
      for (std::size_t left = items; left > 0; --left) {
        value.insert(value.end(), next<typename Value::value_type>());
      }
    }
  }

  template <typename Value>
  Value next() {
    Value value{};
    get(value);
    require(present(value));
    return value;
  }

  io::CodedInputStream in_;
  std::vector<std::any> shared_;
};

}  // namespace
}  // namespace image

std::string encode_image(const Image& image) {
  return image::Writer::bytes_of(image);
}

std::string encode_image(const ImageView& view) {
  return image::Writer::bytes_of(view);
}

std::shared_ptr<Image> decode_image(std::string_view bytes) {
  auto result = std::make_shared<Image>();
  try {
    image::Reader{bytes}.read_all(*result);
  } catch (const BadField& bad) {
    throw JournalError{bad.path() + " " + bad.what()};
  }
  return result;
}

}  // namespace weir
