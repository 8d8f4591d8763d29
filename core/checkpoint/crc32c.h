// CRC-32C, the checksum of a checkpoint's index and tensors.
#pragma once

#include <cstdint>
#include <string_view>

namespace graphdef {

// Returns the checksum of `bytes` appended to the bytes whose checksum is `crc`.
uint32_t Crc32c(std::string_view bytes, uint32_t crc = 0);

// Returns `crc` in the scrambled form that a checkpoint stores.
inline uint32_t MaskCrc(uint32_t crc) { return ((crc >> 15) | (crc << 17)) + 0xa282ead8; }

}  // namespace graphdef
