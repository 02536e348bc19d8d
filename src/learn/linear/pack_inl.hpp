// Included once per Highway target.
#if defined(FOLDGRID_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOLDGRID_PACK_INL
#undef FOLDGRID_PACK_INL
#else
#define FOLDGRID_PACK_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "learn/linear/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace foldgrid::linear::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#define FOLDGRID_EACH_VECTOR(v) \
  _Pragma("GCC unroll 16") for (std::size_t v = 0; (v) < kVectorCount; ++(v))

/// `kWidth` floats, in as many vectors as the target needs. The loops over a row's columns are
/// bound by latency and branch misses, so a second vector costs far less than the first.
template <std::size_t kWidth>
struct Pack {
  using Tag = hn::CappedTag<float, kWidth>;
  using IntTag = hn::RebindToSigned<Tag>;
  static constexpr std::size_t kStep = hn::MaxLanes(Tag());
  static constexpr std::size_t kVectorCount = kWidth / kStep;

  struct Mask {
    std::array<hn::Mask<Tag>, kVectorCount> vectors;

    static HWY_INLINE Mask from_bits(std::uint64_t bits) {
      Mask mask;
      FOLDGRID_EACH_VECTOR(v) {
        const std::uint64_t vector_bits = bits >> (v * kStep);
        mask.vectors[v] =
            hn::LoadMaskBits(Tag(), reinterpret_cast<const std::uint8_t*>(&vector_bits));
      }
      return mask;
    }

    static HWY_INLINE Mask test_equal(const PerLane<std::int32_t>& values, std::int32_t value) {
      Mask mask;
      FOLDGRID_EACH_VECTOR(v) {
        const auto lanes = hn::LoadU(IntTag(), &values[v * kStep]);
        mask.vectors[v] = hn::RebindMask(Tag(), hn::Eq(lanes, hn::Set(IntTag(), value)));
      }
      return mask;
    }

    [[nodiscard]] HWY_INLINE LaneMask to_bits() const {
      unsigned bits = 0;
      FOLDGRID_EACH_VECTOR(v) {
        std::array<std::uint8_t, 8> bytes{};
        hn::StoreMaskBits(Tag(), vectors[v], bytes.data());
        bits |= static_cast<unsigned>(bytes[0] | bytes[1] << 8U) << (v * kStep);
      }
      return static_cast<LaneMask>(bits);
    }

    HWY_INLINE Mask operator&(Mask other) const {
      FOLDGRID_EACH_VECTOR(v) other.vectors[v] = hn::And(vectors[v], other.vectors[v]);
      return other;
    }

    /// `if_true` in the lanes of this mask, and `if_false` in the others.
    [[nodiscard]] HWY_INLINE Pack select(const Pack& if_true, Pack if_false) const {
      FOLDGRID_EACH_VECTOR(v)
      if_false.vectors[v] = hn::IfThenElse(vectors[v], if_true.vectors[v], if_false.vectors[v]);
      return if_false;
    }

    /// The same with zero for `if_false`.
    [[nodiscard]] HWY_INLINE Pack select_or_zero(Pack if_true) const {
      FOLDGRID_EACH_VECTOR(v)
      if_true.vectors[v] = hn::IfThenElseZero(vectors[v], if_true.vectors[v]);
      return if_true;
    }
  };

  std::array<hn::Vec<Tag>, kVectorCount> vectors;

  static HWY_INLINE Pack broadcast(float value) {
    Pack pack;
    FOLDGRID_EACH_VECTOR(v) pack.vectors[v] = hn::Set(Tag(), value);
    return pack;
  }

  /// From an array in the layout [index][lane].
  static HWY_INLINE Pack load(const float* array, std::size_t index = 0) {
    Pack pack;
    FOLDGRID_EACH_VECTOR(v) pack.vectors[v] = hn::LoadU(Tag(), array + index * kWidth + v * kStep);
    return pack;
  }

  HWY_INLINE void store(float* array, std::size_t index = 0) const {
    FOLDGRID_EACH_VECTOR(v) hn::StoreU(vectors[v], Tag(), array + index * kWidth + v * kStep);
  }

  [[nodiscard]] HWY_INLINE PerLane<float> to_array() const {
    PerLane<float> values{};
    store(values.data());
    return values;
  }

#define FOLDGRID_PACK_OPERATION(Result, name, operation)                                 \
  [[nodiscard]] HWY_INLINE Result name(const Pack& other) const {                        \
    Result result;                                                                       \
    FOLDGRID_EACH_VECTOR(v) result.vectors[v] = operation(vectors[v], other.vectors[v]); \
    return result;                                                                       \
  }
  FOLDGRID_PACK_OPERATION(Pack, operator+, hn::Add)
  FOLDGRID_PACK_OPERATION(Pack, operator-, hn::Sub)
  FOLDGRID_PACK_OPERATION(Pack, operator*, hn::Mul)
  FOLDGRID_PACK_OPERATION(Pack, operator/, hn::Div)
  FOLDGRID_PACK_OPERATION(Pack, operator^, hn::Xor)
  FOLDGRID_PACK_OPERATION(Pack, min, hn::Min)
  FOLDGRID_PACK_OPERATION(Pack, max, hn::Max)
  FOLDGRID_PACK_OPERATION(Mask, equals, hn::Eq)
  FOLDGRID_PACK_OPERATION(Mask, operator>, hn::Gt)
#undef FOLDGRID_PACK_OPERATION

  /// Subtracts `step` in each lane that is not kAbsent.
  [[nodiscard]] HWY_INLINE Pack subtract_unless_absent(Pack step) const {
    FOLDGRID_EACH_VECTOR(v) {
      const auto is_absent = hn::Eq(hn::BitCast(IntTag(), vectors[v]),
                                    hn::BitCast(IntTag(), hn::Set(Tag(), kAbsentWeight)));
      step.vectors[v] = hn::IfThenZeroElse(hn::RebindMask(Tag(), is_absent), step.vectors[v]);
    }
    return *this - step;
  }
};

#undef FOLDGRID_EACH_VECTOR

}  // namespace foldgrid::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
