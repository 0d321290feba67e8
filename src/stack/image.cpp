#include "stack/image.hpp"

#include <algorithm>
#include <map>

#include "binary/file_walk.hpp"
#include "stack/modules.hpp"
#include "store/root.hpp"

namespace cairn {
namespace {

/// Unlike fs::copy, copes with directories that their owner cannot write.
void copy_into_image(const fs::path& tree, const fs::path& copy, const std::stop_token& stop) {
  make_directories(copy);
  for (const fs::directory_entry& entry : fs::directory_iterator(tree)) {
    if (stop.stop_requested()) throw failure("interrupted");
    if (!entry.is_symlink() && entry.is_directory()) {
      copy_into_image(entry.path(), copy / entry.path().filename(), stop);
      continue;
    }
    std::error_code error;
    fs::copy(entry.path(), copy / entry.path().filename(), fs::copy_options::copy_symlinks, error);
    if (error) throw system_failure(fmt::format("copy {} to {}", entry.path().string(), copy.string()), error.value());
  }
}

/// A package may link to a dependency by its whole path, as LLVM's does to zlib. `copies` has each tree's copy.
void make_links_relative(const fs::path& top, const std::map<fs::path, fs::path>& copies) {
  walk_tree(top, [&](const fs::directory_entry& entry) {
    if (!entry.is_symlink()) return;
    const fs::path target = fs::read_symlink(entry).lexically_normal();
    for (const auto& [tree, copy] : copies) {
      if (!is_within(target, tree)) continue;
      const fs::path inside = (copy / target.lexically_relative(tree)).lexically_normal();
      publish_symlink(inside.lexically_relative(entry.path().parent_path()), entry.path());
    }
  });
}

void add_once(Paths& paths, const fs::path& path) {
  if (std::ranges::count(paths, path) == 0) paths.push_back(path);
}

std::string unpacking_line(const fs::path& destination, const fs::path& file) {
  return fmt::format("    mkdir -p {0}\n    unsquashfs -f -no-progress -d {0} {1}\n",
                     "\"$APPTAINER_ROOTFS\"" + shell_quote(destination.string()), shell_quote(file.string()));
}

}  // namespace

Image::Image(const Store& store, Stack stack) : stack_(std::move(stack)) {
  const Plan plan = recorded_plan(stack_.tree);
  for (const Node& node : plan.nodes) {
    if (std::ranges::count(stack_.needs, node.hash) == 0) continue;
    if (node.action == Action::external) {
      add_once(externals_, node.external_prefix);
      continue;
    }
    const fs::path own = store_directory_of(stack_.root()) / node.directory_name();
    const fs::path prefix = fs::exists(manifest_of(own)) ? own : store.prefix_of(node);
    if (!fs::exists(manifest_of(prefix)))
      throw failure("{} needs {}, which is missing", stack_.module_name(), node.label());
    prefixes_.push_back(prefix);
    if (prefix != own) add_once(other_roots_, prefix.parent_path().parent_path());
  }
}

fs::path Image::place_of(const fs::path& root) const {
  return root == stack_.root() ? "." : "upstreams" / root.relative_path();
}

void Image::gather(const fs::path& top, const std::stop_token& stop) const {
  std::map<fs::path, fs::path> copies;
  for (const fs::path& prefix : prefixes_) {
    const fs::path store = prefix.parent_path();
    const fs::path root = top / place_of(store.parent_path());
    copies[prefix] = root / store.filename() / prefix.filename();
    copy_into_image(prefix, copies[prefix], stop);
    if (!fs::exists(root / "store")) fs::create_symlink(store.filename(), root / "store");
  }
  for (const Stack& stack : with_loaded(stack_)) {
    // Before the copy, so that the modules are made from the stack in the root and name its paths.
    ModuleSet set({top}, stack.name);
    const std::vector<ModuleSet> originals = sets_offering(stack);
    set.put_first({stack, originals.empty() ? "" : originals.front().find(stack)->suffix}, true);
    write_modules(set);
    copy_into_image(stack.tree, stacks_of(top) / stack.tree.filename(), stop);
    publish_symlink(stack.tree.filename(), stacks_of(top) / stack.name);
  }
  make_links_relative(top, copies);
  write_file(top / "env.sh", all_settings(stack_).shell_text());
  for (const fs::path& entry : list_directory(stack_.tree)) {
    const fs::path link = top / entry.filename();
    if (entry == records_of(stack_.tree) || fs::exists(fs::symlink_status(link))) continue;
    fs::create_symlink(entry.lexically_relative(stack_.root()), link);
  }
  // Everything in the image belongs to root, so the image file's own mode decides who may read it.
  Access("", 0755).apply_to_tree(top);
}

void Image::write(const fs::path& file, const std::string& compression, const Site& site,
                  const std::stop_token& stop) const {
  const std::optional<fs::path> packer =
      find_program("mksquashfs", value_of(site.host.environment, "PATH") + ":/usr/sbin:/sbin");
  if (!packer) throw failure("mksquashfs is not on the PATH").with_hint("install squashfs-tools, or load its module");
  if (fs::is_directory(file)) throw failure("{} is a directory", file.string()).with_hint("give --to a file's name");

  const fs::path draft = temporary_sibling(file);
  try {
    write_file(draft, "");  // Finds an unwritable destination before the copying does its work.
    const TemporaryDirectory top(site.stage, "image");
    gather(top.path(), stop);
    Invocation packing{{*packer, top.path(), draft, "-noappend", "-no-progress", "-all-root", "-no-xattrs",
                        "-exit-on-error", "-comp", compression, "-processors", std::to_string(site.jobs)},
                       site.host.environment};
    packing.stop = stop;
    output_of(packing);
    sync_path(draft);
    fs::rename(draft, file);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

std::string Image::definition(const fs::path& file, const std::string& base) const {
  for (const std::string& line : {file.string(), base}) {
    if (contains(line, "\n")) throw malformed("a definition cannot name {}, which has a line break", shell_quote(line));
  }
  const bool is_local = base.ends_with(".sif") || base.starts_with('/') || base.starts_with('.');
  std::string text =
      is_local ? fmt::format("Bootstrap: localimage\nFrom: {}\n\n", fs::absolute(base).lexically_normal().string())
               : fmt::format("Bootstrap: docker\nFrom: {}\n\n", base);
  text += "# The base has to supply what the build host did: its C library and, for compiling, its compiler.\n";
  for (const fs::path& prefix : externals_)
    text += fmt::format("# Also from the host: {}\n", shell_quote(prefix.string()));
  text += "\n%setup\n" + unpacking_line(stack_.root(), file);
  for (const fs::path& root : other_roots_) {
    text += fmt::format("    mkdir -p \"$APPTAINER_ROOTFS\"{}\n    ln -s {} \"$APPTAINER_ROOTFS\"{}\n",
                        shell_quote(root.parent_path().string()),
                        shell_quote((stack_.root() / place_of(root)).string()), shell_quote(root.string()));
  }
  return text + fmt::format("\n%environment\n    . {}\n\n%labels\n    cairn.module {}\n",
                            shell_quote((stack_.root() / "env.sh").string()), stack_.module_name());
}

std::string base_image_for(std::string_view os_release) {
  StringMap fields;
  for (const std::string& line : lines_of(os_release)) {
    if (const Strings parts = split(line, "=\"'"); parts.size() == 2) fields[parts[0]] = parts[1];
  }
  const std::string& id = fields["ID"];
  const std::string version = fields["VERSION_ID"].empty() ? "latest" : fields["VERSION_ID"];
  const std::string major = version.substr(0, version.find('.'));
  if (id == "rhel" || id == "centos" || id == "rocky") return "rockylinux:" + major;
  if (id == "sles" || id == "opensuse-leap") return "opensuse/leap:" + version;
  if (id.empty())
    throw failure("/etc/os-release names no distribution").with_hint("name a container image with --base");
  return id + ":" + version;
}

}  // namespace cairn
