#include "report/plot/picture.h"

#include <png.h>

#include <algorithm>
#include <span>
#include <vector>

#include "core/error.h"
#include "report/plot/markup.h"

namespace halocline::report {

std::uint8_t shade_at(double fraction) {
  return static_cast<std::uint8_t>(kGapShade + 1 + std::clamp(fraction * kColourSteps, 0.0, kColourSteps - 1.0));
}

std::string picture_uri(const Field<std::uint8_t>& shades, ColourMap colours) {
  std::vector<Colour> palette = {{0xcf, 0xcb, 0xc2}, {0xff, 0xff, 0xff}};
  for (int step = 0; step < kColourSteps; ++step) palette.push_back(colour_at(colours, (step + 0.5) / kColourSteps));
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(shades.box().width()),
                  .height = static_cast<png_uint_32>(shades.box().height()),
                  .format = PNG_FORMAT_RGB_COLORMAP,
                  .flags = PNG_IMAGE_FLAG_FAST,
                  .colormap_entries = static_cast<png_uint_32>(palette.size())};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<unsigned char> bytes(size);
  const png_int_32 bottom_up = -static_cast<png_int_32>(image.width);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, shades.values().data(), bottom_up, palette.data()) == 0)
    fail("cannot make a map's image: {}", std::string(image.message));
  return data_uri("image/png", std::span(bytes).first(size));
}

}  // namespace halocline::report
