// An Image to and from the bytes that a snapshot holds.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace weir {

struct Image;
struct ImageView;

/// Equal bytes mean equal ledgers and equal estimates.
std::string encode_image(const Image& image);
std::string encode_image(const ImageView& view);

/// Throws JournalError.
std::shared_ptr<Image> decode_image(std::string_view bytes);

}  // namespace weir
