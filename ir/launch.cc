#include "ir/launch.h"

#include <functional>
#include <numeric>

#include "ir/text.h"

namespace warpsmith {
namespace {

int64_t BytesOf(Type element, const std::vector<int>& extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{SizeOf(element)},
                         std::multiplies<>());
}

}  // namespace

int64_t TensorShape::bytes() const { return BytesOf(element, extents); }
int64_t TensorShape::box_bytes() const { return BytesOf(element, box); }

absl::Status CheckTensorShape(const TensorShape& shape) {
  constexpr int64_t kMostBytes = int64_t{1} << 28;
  if (shape.element == Type::kPred) return BadInput("a tensor cannot hold pred");
  if (shape.extents.empty() || shape.extents.size() > 5 ||
      shape.box.size() != shape.extents.size()) {
    return BadInput("a tensor has 1 to 5 dimensions, and its box as many");
  }
  int64_t bytes = SizeOf(shape.element);
  for (size_t i = 0; i < shape.extents.size(); ++i) {
    if (shape.box[i] < 1 || shape.box[i] > 256) return BadInput("a box dimension is 1 to 256");
    bytes *= shape.extents[i];
    if (bytes < 1 || bytes > kMostBytes)
      return BadInput("a tensor holds 1 to ", kMostBytes, " bytes");
  }
  if (shape.extents[0] * SizeOf(shape.element) % 16 != 0 ||
      shape.box[0] * SizeOf(shape.element) % 16 != 0) {
    return BadInput("the rows of a tensor and of its box are multiples of 16 bytes");
  }
  return absl::OkStatus();
}

}  // namespace warpsmith
