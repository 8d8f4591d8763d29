// Shape functions for image ops (decoding, resizing, adjusting, bounding boxes) and audio ops.
#include <algorithm>
#include <bit>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

void Decode(OpContext& op) {
  op.In(0, 0);
  const Dim channels = op.IntAttrAtLeast("channels", 0);
  if (op.BoolAttr("expand_animations")) return;  // the rank may be 3 or 4
  op.Set(0, Dims{kUnknownDim, kUnknownDim, channels > 0 ? channels : kUnknownDim});
}

// Reads a [height, width] input. TensorFlow's importer uses it only if both values are known.
Dims SizeInput(OpContext& op, int64_t input) {
  op.ExpectDim(op.In(input, 1), 0, 2);
  Ints sizes = op.Elements(input).value_or(Ints());
  if (sizes.size() != 2 || (!op.Constant(input) && !op.MayDeduce())) return Dims::OfRank(2);
  return {std::max(sizes[0], kUnknownDim), std::max(sizes[1], kUnknownDim)};
}

void Resize(OpContext& op) {
  const Dims images = op.In(0, 4);
  const int64_t size_input = op.name().starts_with("ImageProjective") ? 2 : 1;
  op.Set(0, Dims{images[0]} + SizeInput(op, size_input) + Dims{images[3]});
}

void CropAndResize(OpContext& op) {
  op.Set(0, Dims{op.MergeDim(op.In(1), 0, op.In(2), 0)} + SizeInput(op, 3) + Dims{op.In(0)[3]});
}

void PaddedSuppression(OpContext& op) {
  if (!op.BoolAttr("pad_to_max_output_size")) return;
  for (int64_t i = 0; i + 1 < op.output_count(); ++i) op.Set(i, Dims{op.AsDim(2)});
}

void CombinedSuppression(OpContext& op) {
  const Dim batch = op.In(0)[0];
  Dim count = op.AsDim(3);
  if (op.BoolAttr("pad_per_class")) count = std::min(count, DimProduct(op.AsDim(2), op.In(1)[2]));
  op.Set(0, Dims{batch, count, 4});
  op.Set(1, Dims{batch, count});
  op.Set(2, Dims{batch, count});
}

void DrawBoxes(OpContext& op) {
  const Dim channels = op.In(0)[3];
  if (channels == 0 || channels == 2 || channels > 4) op.Fail("needs 1, 3 or 4 channels", {0});
}

void DecodeWav(OpContext& op) {
  op.Set(0, Dims{std::max(op.IntAttr("desired_samples"), kUnknownDim),
                 std::max(op.IntAttr("desired_channels"), kUnknownDim)});
}

void Spectrogram(OpContext& op) {
  const Dims audio = op.In(0, 2);
  const Dim window = op.IntAttrAtLeast("window_size", 2);
  const Dim stride = op.IntAttrAtLeast("stride", 1);
  if (window > INT32_MAX) return;
  Dim frames = kUnknownDim;
  if (audio[0] >= 0) frames = audio[0] < window ? 0 : 1 + (audio[0] - window) / stride;
  op.Set(0, Dims{audio[1], frames, 1 + static_cast<Dim>(std::bit_ceil<uint64_t>(window)) / 2});
}

constexpr ShapeFunction kImageOps[] = {
    {"DecodeJpeg DecodePng DecodeBmp DecodeImage DecodeAndCropJpeg", Decode},
    {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ResizeNearestNeighborGrad "
     "ScaleAndTranslate ImageProjectiveTransformV2 ImageProjectiveTransformV3 ExtractGlimpse "
     "ExtractGlimpseV2",
     Resize},
    {"QuantizedResizeBilinear", "_ _ [] [] -> _ []", Resize},
    {"CropAndResize", "[?,?,?,?] [?,4] [?] -> _", CropAndResize},
    {"CropAndResizeGradImage", "_ _ _ =[a,b,c,d] -> [a,b,c,d]"},
    {"RGBToHSV HSVToRGB", "[S,3] -> [S,3]"},
    {"DrawBoundingBoxes", DrawBoxes},
    {"NonMaxSuppressionV4", "[n,4] [n] [] [] [] -> [?] []", PaddedSuppression},
    {"NonMaxSuppressionV5", "[n,4] [n] [] [] [] [] -> [?] [?] []", PaddedSuppression},
    {"CombinedNonMaxSuppression", "[b,n,?,4] [b,n,?] [] [] -> _ _ _ [b]", CombinedSuppression},

    {"DecodeWav", "[] -> _ []", DecodeWav},
    {"AudioSpectrogram", Spectrogram},
};

}  // namespace

ShapeFunctions ImageOps() { return kImageOps; }

}  // namespace graphdef::shapes
