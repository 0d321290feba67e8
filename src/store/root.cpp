#include "store/root.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>

#include <unistd.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace cairn {
namespace {

fs::path format_file_of(const fs::path& root) { return root / "format.json"; }

void check_root_name(const std::string& root) {
  const auto refuse = [&](const char* reason) {
    return failure("the root {} cannot be used: {}", shell_quote(root), reason).with_hint("choose another with --root");
  };
  if (contains(root, ":")) throw refuse("a colon would split it in PATH and in run paths");
  if (std::ranges::any_of(root, [](unsigned char c) { return c < ' ' || c == 0x7f; })) {
    throw refuse("it holds a control character");
  }
  if (Json::parse(json_text(root)) != root) throw refuse("its name is not UTF-8");
}

void check_writable(const fs::path& directory, const fs::path& root) {
  if (eaccess(directory.c_str(), W_OK | X_OK) == 0 || errno == ENOENT) return;
  throw system_failure("write to the root " + root.string(), errno)
      .with_hint("choose a root of your own with --root; 'upstreams' in its configuration reuses this one's packages");
}

void link_padded_store(const fs::path& root, const fs::path& store) {
  if (store.filename() == "store" || symlink(store.filename().c_str(), (root / "store").c_str()) == 0) return;
  if (errno != EEXIST) throw system_failure("create " + (root / "store").string(), errno);
  if (store_directory_of(root) != store) {
    throw failure("another process has just created {} with another padding", root.string())
        .with_hint("run the same command again");
  }
}

fs::path reserve_of(const fs::path& root) { return root / ".reserve"; }

void keep_reserve(const fs::path& root) {
  constexpr int files = 8;
  if (fs::exists(reserve_of(root) / std::to_string(files))) return;
  try {
    for (int i = 1; i <= files; ++i) write_file(reserve_of(root) / std::to_string(i), std::string(8192, '.'));
  } catch (const Error&) {
    // A full root is reported by whatever needs the room; a removal needs none.
  }
}

}  // namespace

void check_root_format(const fs::path& root) {
  const fs::path file = format_file_of(root);
  // A crash may have emptied it, and every record in the root has a format of its own.
  if (const std::string text = read_file_if_present(file).value_or(""); !text.empty())
    parse_document(text, file.string());
}

fs::path store_directory_of(const fs::path& root, int padding) {
  fs::path plain = root / "store";
  std::error_code error;
  const fs::path target = fs::read_symlink(plain, error);
  if (!error) return target.has_parent_path() ? plain : root / target;
  const auto missing = padding - std::ssize(plain.native());
  if (error != std::errc::no_such_file_or_directory || missing <= 0) return plain;
  return root / ("store" + std::string(std::min<size_t>(missing, NAME_MAX - 5), '_'));
}

void prepare_root(const fs::path& root, const fs::path& store, const Access& access) {
  check_root_name(root.string());
  check_writable(root, root);
  make_directories(root.parent_path());  // Under the user's own umask, as these lie outside the root.
  access.adopt();
  access.share(root);
  link_padded_store(root, store);
  for (const fs::path& directory : {store, root / "stacks", root / "modules", root / "locks", root / "pins"}) {
    access.share(directory);
    check_writable(directory, root);
  }
  if (read_file_if_present(format_file_of(root)).value_or("").empty())
    publish_file(format_file_of(root), json_text({{"format", 1}}));
  keep_reserve(root);
}

void release_reserve(const fs::path& root) {
  std::error_code ignored;  // An install that is starting may be filling it again.
  fs::remove_all(reserve_of(root), ignored);
}

}  // namespace cairn
