#pragma once

#include <cstddef>

/// Input that exceeds any of these limits is rejected. docs/limits.md lists them for users.
namespace foldgrid::limits {

inline constexpr std::size_t kMaxFileBytes = 2'000'000'000;
inline constexpr std::size_t kMaxLineBytes = 16U << 20U;
inline constexpr std::size_t kMaxLabels = 65'000;
inline constexpr std::size_t kMaxTypes = 10'000;
inline constexpr std::size_t kMaxTemplateDepth = 32;
inline constexpr std::size_t kMaxTokenOffset = 1'000;
inline constexpr std::size_t kMaxEvidencePerInstance = 1'000'000;
inline constexpr std::size_t kMaxXmlDepth = 256;
/// `--max-cells` overrides this limit.
inline constexpr std::size_t kMaxCells = 5'000'000;

}  // namespace foldgrid::limits
