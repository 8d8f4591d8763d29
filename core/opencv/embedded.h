// The file in core/opencv/data, which the build embeds in the executable.
#pragma once

#include <string_view>

namespace graphdef {

std::string_view EmbeddedOpenCvLayers();  // In the format of scripts/export_opencv.py.

}  // namespace graphdef
