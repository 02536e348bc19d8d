#include "corpus/text_file.hpp"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <sys/mman.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <format>
#include <memory>
#include <system_error>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

Location locate_end(const std::string& name, std::string_view prefix) {
  const auto count = std::max(std::ranges::count(prefix, '\n'), std::ranges::count(prefix, '\r'));
  return {name, static_cast<std::size_t>(count) + 1};
}

InputError make_decoding_error(const Location& location, std::string_view encoding) {
  return {location,
          std::format("this is not {} text; save the file as UTF-8, or name its encoding in "
                      "the task, as in encoding = \"windows-1252\" (or \"UTF-16\", "
                      "\"Shift_JIS\", \"EUC-JP\")",
                      encoding)};
}

/// The offset of the first non-ASCII byte at or after `offset`, or `text.size()`.
std::size_t skip_ascii(std::string_view text, std::size_t offset) {
  constexpr std::uint64_t kHighBits = 0x8080808080808080U;
  for (std::uint64_t word = 0; offset + sizeof word <= text.size(); offset += sizeof word) {
    std::memcpy(&word, &text[offset], sizeof word);
    if ((word & kHighBits) != 0) break;
  }
  while (offset < text.size() && U8_IS_SINGLE(text[offset])) ++offset;
  return offset;
}

/// Whether `text` is ASCII without NUL or CR, and so needs no decoding. One pass replaces five.
bool is_plain_ascii(std::string_view text) {
  constexpr std::size_t kBlockBytes = 256;
  const auto is_special = [](signed char byte) {
    return static_cast<char>((byte <= 0) | (byte == '\r'));
  };
  for (; text.size() >= kBlockBytes; text.remove_prefix(kBlockBytes)) {
    // Without a branch, so that the compiler vectorizes it.
    char has_special_byte = 0;
    for (std::size_t i = 0; i < kBlockBytes; ++i) has_special_byte |= is_special(text[i]);
    if (has_special_byte != 0) return false;
  }
  return std::ranges::none_of(text, is_special);
}

/// The length of the longest prefix that is well-formed UTF-8.
std::size_t count_valid_utf8_bytes(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t offset = 0; (offset = skip_ascii(text, offset)) < text.size();) {
    const std::size_t start = offset;
    UChar32 code_point = 0;
    U8_NEXT(bytes, offset, text.size(), code_point);  // NOLINT(bugprone-inc-dec-in-conditions)
    if (code_point < 0) return start;
  }
  return text.size();
}

/// Passes only the lines around non-ASCII bytes to ICU, which in most files are few.
bool is_in_nfc(std::string_view text) {
  constexpr std::size_t kMinChunkBytes = 1024;
  for (std::size_t offset = 0; (offset = skip_ascii(text, offset)) < text.size();) {
    // A combining accent may compose with the preceding letter.
    const std::size_t begin = offset == 0 ? 0 : offset - 1;
    offset = std::min(text.find('\n', offset + kMinChunkBytes), text.size());
    const std::string_view chunk = text.substr(begin, offset - begin);
    if (to_nfc(std::string(chunk)) != chunk) return false;
  }
  return true;
}

/// The page faults for small pages cost more than reading a large file into them.
void reserve_in_huge_pages(std::string& bytes, std::size_t size) {
  constexpr std::size_t kHugePageBytes = 2U << 20U;
  bytes.reserve(size);
  void* start = bytes.data();
  if (std::align(kHugePageBytes, kHugePageBytes, start, size) != nullptr)
    madvise(start, size, MADV_HUGEPAGE);
}

std::string convert_to_utf8(const std::string& name, std::string_view bytes,
                            const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer decoder(ucnv_open(encoding.c_str(), &status));
  const icu::LocalUConverterPointer encoder(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(decoder.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  ucnv_setFromUCallBack(encoder.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status);
  if (U_FAILURE(status) != 0) {
    throw InputError({name}, std::format("unknown encoding \"{}\"; use a name such as UTF-8, "
                                         "windows-1252, Shift_JIS or EUC-JP",
                                         encoding));
  }

  std::string text;
  std::array<char, 1U << 14U> chunk{};
  std::array<UChar, 1U << 10U> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  const char* source = bytes.data();
  do {
    status = U_ZERO_ERROR;
    char* target = chunk.data();
    ucnv_convertEx(encoder.getAlias(), decoder.getAlias(), &target, chunk.data() + chunk.size(),
                   &source, bytes.data() + bytes.size(), pivot.data(), &pivot_source, &pivot_target,
                   pivot.data() + pivot.size(), /*reset=*/0, /*flush=*/1, &status);
    text.append(chunk.data(), target);
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  if (U_SUCCESS(status) != 0) return text;
  text.append(std::count(pivot_source, pivot_target, u'\n'), '\n');
  throw make_decoding_error(locate_end(name, text), encoding);
}

constexpr absl::string_view kUtf8Bom = "\xEF\xBB\xBF";

/// A concatenated file has the byte-order mark of each source file at the start of a line.
void remove_byte_order_marks(std::string& text) {
  if (absl::StartsWith(text, kUtf8Bom)) text.erase(0, kUtf8Bom.size());
  if (absl::StrContains(text, kUtf8Bom)) absl::StrReplaceAll({{"\n\xEF\xBB\xBF", "\n"}}, &text);
}

/// Several CRs before an LF are one line ending: a program that writes CRLF in text mode on Windows
/// doubles the CR.
void normalize_line_endings(std::string& text) {
  std::size_t write_offset = text.find('\r');
  if (write_offset == std::string::npos) return;
  for (std::size_t read_offset = write_offset; read_offset < text.size();) {
    const std::size_t run_begin = read_offset;
    while (text[read_offset] == '\r') ++read_offset;
    if (text[read_offset] != '\n') {
      std::memset(&text[write_offset], '\n', read_offset - run_begin);
      write_offset += read_offset - run_begin;
    }
    const std::size_t length = std::min(text.find('\r', read_offset), text.size()) - read_offset;
    std::memmove(&text[write_offset], &text[read_offset], length);
    write_offset += length;
    read_offset += length;
  }
  text.resize(write_offset);
}

void reject_archive_input(const std::string& name, std::string_view bytes) {
  for (const std::string_view signature :
       {"PK\x03\x04", "\xD0\xCF\x11\xE0", "\x1F\x8B", "BZh91AY", "\xFD\x37zXZ"}) {
    if (!bytes.starts_with(signature)) continue;
    throw InputError({name},
                     "this is a workbook or a compressed file, not text; save the sheet as CSV, or "
                     "decompress the file");
  }
}

void reject_long_lines(const TextFile& file) {
  const std::string_view text = file.text;
  for (std::size_t start = 0; text.size() - start > limits::kMaxLineBytes;) {
    const std::size_t last_end = text.substr(start, limits::kMaxLineBytes + 1).rfind('\n');
    if (last_end == std::string_view::npos) {
      throw InputError(locate_end(file.name, text.substr(0, start)),
                       std::format("this line is longer than the limit of {} MiB; split it",
                                   limits::kMaxLineBytes >> 20U));
    }
    start += last_end + 1;
  }
}

}  // namespace

std::string read_bytes(const std::filesystem::path& path) {
  const auto make_error = [&] {
    return InputError({path.string()},
                      "cannot read this file: " + std::generic_category().message(errno));
  };
  const auto close_file = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close_file)> file(std::fopen(path.c_str(), "rb"));
  if (!file) throw make_error();

  // A pipe has no size, and is read in chunks.
  constexpr std::size_t kChunkBytes = 1U << 16U;
  std::error_code size_error;
  const std::size_t size = std::filesystem::file_size(path, size_error);
  std::string bytes;
  for (std::size_t chunk_size = size_error ? kChunkBytes : size + 1; std::feof(file.get()) == 0;
       chunk_size = kChunkBytes) {
    const std::size_t offset = bytes.size();
    if (offset + chunk_size - 1 > limits::kMaxFileBytes) {
      throw InputError({path.string()},
                       std::format("this file is larger than the limit of {} GB; split it and name "
                                   "the files with a glob",
                                   limits::kMaxFileBytes / 1'000'000'000));
    }
    if (offset == 0) reserve_in_huge_pages(bytes, chunk_size);
    bytes.resize_and_overwrite(offset + chunk_size, [&](char* data, std::size_t /*size*/) {
      return offset + std::fread(data + offset, 1, chunk_size, file.get());
    });
    if (std::ferror(file.get()) != 0) throw make_error();
  }
  return bytes;
}

TextFile decode_text(std::string name, std::string bytes, std::string_view encoding) {
  reject_archive_input(name, bytes);
  // `encoding` applies to all of a task's files, so a byte-order mark overrides it for this one.
  if (absl::StartsWith(bytes, kUtf8Bom)) encoding = {};
  if (!encoding.empty()) bytes = convert_to_utf8(name, bytes, std::string(encoding));
  if (is_plain_ascii(bytes)) {
    TextFile file{std::move(name), std::move(bytes)};
    reject_long_lines(file);
    return file;
  }
  // NUL is well-formed, but only binary files and UTF-16 contain it.
  const std::size_t valid_size = std::min(count_valid_utf8_bytes(bytes), bytes.find('\0'));
  if (valid_size < bytes.size()) {
    throw make_decoding_error(locate_end(name, std::string_view(bytes).substr(0, valid_size)),
                              encoding.empty() ? "UTF-8" : encoding);
  }
  normalize_line_endings(bytes);
  remove_byte_order_marks(bytes);

  TextFile file{std::move(name), std::move(bytes)};
  reject_long_lines(file);
  if (!is_in_nfc(file.text)) file.text = to_nfc(std::move(file.text));
  return file;
}

}  // namespace foldgrid
