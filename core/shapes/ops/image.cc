// Shape functions for image ops (decoding, resizing, adjusting, bounding boxes) and audio ops.
#include <algorithm>
#include <bit>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

void Decode(OpContext& op) {
  op.In(0, 0);
  if (op.BoolAttr("expand_animations")) return;  // the rank may be 3 or 4
  const Dim channels = op.IntAttr("channels");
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

void DecodeWav(OpContext& op) {
  op.Set(0, Dims{std::max(op.IntAttr("desired_samples"), kUnknownDim),
                 std::max(op.IntAttr("desired_channels"), kUnknownDim)});
}

void Spectrogram(OpContext& op) {
  const Dims audio = op.In(0, 2);
  const Dim window = op.IntAttr("window_size");
  const Dim stride = op.IntAttr("stride");
  if (window < 2 || window > INT32_MAX || stride < 1) return;
  Dim frames = kUnknownDim;
  if (audio[0] >= 0) frames = audio[0] < window ? 0 : 1 + (audio[0] - window) / stride;
  op.Set(0, Dims{audio[1], frames, 1 + static_cast<Dim>(std::bit_ceil<uint64_t>(window)) / 2});
}

constexpr ShapeFunction kImageOps[] = {
    {"DecodeJpeg DecodePng DecodeBmp DecodeImage DecodeAndCropJpeg", Decode},
    {"DecodeGif", "[] -> [?,?,?,3]"},
    {"EncodeJpeg EncodeJpegVariableQuality", "[?,?,?] -> []"},
    {"EncodePng", "[S,?,?,?] -> S"},
    {"ExtractJpegShape", "[] -> [3]"},
    {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ResizeNearestNeighborGrad "
     "ScaleAndTranslate ImageProjectiveTransformV2 ImageProjectiveTransformV3 ExtractGlimpse "
     "ExtractGlimpseV2",
     Resize},
    {"QuantizedResizeBilinear", "_ _ [] [] -> _ []", Resize},
    {"ResizeBilinearGrad ResizeBicubicGrad ScaleAndTranslateGrad", "_ S -> S"},
    {"CropAndResize", "[?,?,?,?] [?,4] [?] -> _", CropAndResize},
    {"CropAndResizeGradImage", "_ _ _ =[a,b,c,d] -> [a,b,c,d]"},
    {"CropAndResizeGradBoxes", "_ _ S -> S"},
    {"AdjustHue AdjustSaturation", "[S,h,w,c] -> [S,h,w,c]"},
    {"AdjustContrast AdjustContrastv2", "[S,h,w,c] [] -> [S,h,w,c]"},
    {"RGBToHSV HSVToRGB", "[S,3] -> [S,3]"},
    {"DrawBoundingBoxes DrawBoundingBoxesV2", "S -> S"},
    {"SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox",
     "[3] [?,?,4] -> [3] [3] [1,1,4]"},
    {"NonMaxSuppression", "[n,4] [n] [] -> [?]"},
    {"NonMaxSuppressionV2", "[n,4] [n] [] [] -> [?]"},
    {"NonMaxSuppressionV3", "[n,4] [n] [] [] [] -> [?]"},
    {"NonMaxSuppressionV4", "[n,4] [n] [] [] [] -> [?] []", PaddedSuppression},
    {"NonMaxSuppressionV5", "[n,4] [n] [] [] [] [] -> [?] [?] []", PaddedSuppression},
    {"NonMaxSuppressionWithOverlaps", "[n,n] [n] [] -> [?]"},
    {"CombinedNonMaxSuppression", "[b,n,?,4] [b,n,?] [] [] -> _ _ _ [b]", CombinedSuppression},

    {"DecodeWav", "[] -> _ []", DecodeWav},
    {"EncodeWav", "[?,?] [] -> []"},
    {"AudioSpectrogram", Spectrogram},
    {"Mfcc", "[c,t,?] [] -> [c,t,{dct_coefficient_count}]"},
};

}  // namespace

ShapeFunctions ImageOps() { return kImageOps; }

}  // namespace graphdef::shapes
