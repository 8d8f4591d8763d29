// Each function checks one family of nodes as OpenCV's importer and the resulting layer would, and
// sets the output.
#pragma once

namespace graphdef::opencv {

class Layer;

// Calls the function for the node's op.
void ImportLayer(Layer& layer);

// window_layers.cc
void ImportConvolution(Layer& layer);
void ImportDeconvolution(Layer& layer);
void ImportPooling(Layer& layer);
void ImportPad(Layer& layer);
void ImportSpaceToBatch(Layer& layer);
void ImportResize(Layer& layer);

// arithmetic_layers.cc
void ImportActivation(Layer& layer);
void ImportAdd(Layer& layer);
void ImportMul(Layer& layer);
void ImportMatMul(Layer& layer);
void ImportBatchNorm(Layer& layer);
void ImportClip(Layer& layer);
void ImportL2Normalize(Layer& layer);
void ImportArgMax(Layer& layer);
void ImportReduction(Layer& layer);

// reshaping_layers.cc
void ImportReshape(Layer& layer);
void ImportFlatten(Layer& layer);
void ImportTranspose(Layer& layer);
void ImportConcat(Layer& layer);
void ImportSplit(Layer& layer);
void ImportSlice(Layer& layer);
void ImportPack(Layer& layer);

// detection_layers.cc
void ImportPriorBox(Layer& layer);
void ImportDetectionOutput(Layer& layer);
void ImportCropAndResize(Layer& layer);

}  // namespace graphdef::opencv
