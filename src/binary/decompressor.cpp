#include "binary/decompressor.hpp"

#include <span>

#include <zlib.h>
#include <zstd.h>

#include "base/error.hpp"

namespace cairn {

class Decompressor::Codec {
 public:
  struct Progress {
    size_t used = 0;
    size_t made = 0;
    bool ended = false;
  };

  virtual ~Codec() = default;
  virtual Progress step(std::string_view input, std::span<char> output) = 0;
};

namespace {

constexpr Bytes compressed_piece = 64 << 10;

class ZstdCodec : public Decompressor::Codec {
 public:
  Progress step(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) throw malformed("its zstd stream is damaged: {}", ZSTD_getErrorName(status));
    return {from.pos, to.pos, status == 0};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class ZlibCodec : public Decompressor::Codec {
 public:
  ZlibCodec() { inflateInit(&stream_); }
  ZlibCodec(const ZlibCodec&) = delete;
  ZlibCodec& operator=(const ZlibCodec&) = delete;
  ~ZlibCodec() override { inflateEnd(&stream_); }

  Progress step(std::string_view input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw malformed("its zlib stream is damaged: {}", zError(status));
    }
    return {input.size() - stream_.avail_in, output.size() - stream_.avail_out, status == Z_STREAM_END};
  }

 private:
  z_stream stream_{};
};

}  // namespace

Decompressor::Decompressor(Method method, FileSpan input) : input_(input) {
  if (method == Method::zstd) {
    codec_ = std::make_unique<ZstdCodec>();
  } else {
    codec_ = std::make_unique<ZlibCodec>();
  }
}

Decompressor::~Decompressor() = default;

std::string Decompressor::read(Bytes most) {
  std::string output(most, '\0');
  size_t made = 0;
  while (made < most && !ended_) {
    if (pending_.empty()) pending_ = buffer_ = input_.read(consumed_, compressed_piece);
    const Codec::Progress progress = codec_->step(pending_, std::span(output).subspan(made));
    if (progress.used == 0 && progress.made == 0 && !progress.ended) throw malformed("it is cut short");
    pending_.remove_prefix(progress.used);
    consumed_ += progress.used;
    made += progress.made;
    ended_ = progress.ended;
  }
  output.resize(made);
  return output;
}

}  // namespace cairn
