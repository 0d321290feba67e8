#include "cache/keys.hpp"
#include "cli/command.hpp"
#include "store/store.hpp"

namespace cairn {
namespace {

class KeyCommand : public Command {
 public:
  About about() const override {
    return {"key", "Make a key that signs a binary cache, trust one, or list the trusted ones",
            "cairn key create site.key && cairn key trust site.key.pub"};
  }

  void declare(CLI::App& app) override {
    app.add_option("action", action_, "What to do")->required()->check(CLI::IsMember({"create", "trust", "list"}));
    app.add_option("file", file_, "The secret key to create, or the public key that this root is to trust");
  }

  int run(Context& context) override {
    if (file_.empty() != (action_ == "list")) {
      throw malformed("'key {}' {}", action_, file_.empty() ? "needs a file" : "takes no file");
    }
    const Paths files = action_ == "create"  ? Paths{create()}
                        : action_ == "trust" ? Paths{trust(context.site())}
                                             : trusted_key_files(context.site());
    Json keys = Json::array();
    for (const fs::path& file : files) {
      const std::string id = PublicKey::read(file).id();
      if (!context.options().json) print(fmt::format("{}  {}\n", id, file.string()));
      keys.push_back({{"id", id}, {"file", file.string()}});
    }
    if (context.options().json) print_json({{"keys", keys}});
    return 0;
  }

 private:
  fs::path create() const {
    SigningKey::create(file_);
    return file_.string() + ".pub";
  }

  fs::path trust(const Site& site) const {
    const PublicKey key = PublicKey::read(file_);
    const Store store(site);
    store.open_for_writing();
    fs::path file = trusted_key_file(store.root(), key);
    make_directories(file.parent_path());
    publish_file(file, key.pem());
    return file;
  }

  std::string action_;
  fs::path file_;
};

}  // namespace

std::unique_ptr<Command> key_command() { return std::make_unique<KeyCommand>(); }

}  // namespace cairn
