// An Image to and from the bytes that a snapshot holds.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace weir {

struct Image;

/// Equal bytes mean equal ledgers and equal estimates.
std::string encode_image(const Image& image);

/// Throws JournalError.
std::shared_ptr<const Image> decode_image(std::string_view bytes);

}  // namespace weir
