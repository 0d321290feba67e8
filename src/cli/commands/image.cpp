#include "stack/image.hpp"

#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "cli/interruption.hpp"

namespace cairn {
namespace {

class ImageCommand : public Command {
 public:
  About about() const override {
    return {"image", "Pack a stack into one SquashFS file", "cairn image rocm --to rocm.sqfs --definition rocm.def"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The stack")->type_name("SPEC")->required();
    declare_partition(app, partition_);
    app.add_option("--to", file_, "The image to write")->type_name("FILE")->required();
    app.add_option("--compression", compression_, "gzip by default, which every kernel can mount")
        ->check(CLI::IsMember({"gzip", "zstd", "lz4", "xz"}));
    CLI::Option* definition =
        app.add_option("--definition,--apptainer", definition_, "Also write an Apptainer definition");
    definition->type_name("FILE");
    app.add_option("--base", base_, "The image or .sif file that it starts from; by default, this host's distribution")
        ->type_name("IMAGE")
        ->needs(definition);
  }

  int run(Context& context) override {
    const Store store(context.site());
    const Stack stack = pick_stack(store, one_spec_from(words_), partition_);
    const Image image(store, stack);
    const fs::path file = fs::absolute(file_).lexically_normal();
    const std::string definition = definition_.empty() ? "" : image.definition(file, base());

    const Interruption interruption;
    image.write(file, compression_, context.site(), interruption.token());
    if (!definition_.empty()) publish_file(definition_, definition);
    for (const fs::path& prefix : image.externals()) {
      context.report()({.text = fmt::format("note: the image leaves the external {} to the host", prefix.string())});
    }
    const Bytes size = fs::file_size(file);
    context.print_result(
        {{"path", file.string()}, {"bytes", size}, {"module", stack.module_name()}, {"mount", stack.root().string()}},
        fmt::format("wrote {} ({}); mount it at {} and load {}\n", file.string(), format_size(size),
                    stack.root().string(), stack.module_name()));
    return 0;
  }

 private:
  std::string base() const {
    return base_.empty() ? base_image_for(read_file_if_present("/etc/os-release").value_or("")) : base_;
  }

  Strings words_;
  std::string partition_;
  fs::path file_;
  fs::path definition_;
  std::string base_;
  std::string compression_ = "gzip";
};

}  // namespace

std::unique_ptr<Command> image_command() { return std::make_unique<ImageCommand>(); }

}  // namespace cairn
