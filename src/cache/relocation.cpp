#include "cache/relocation.hpp"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "cache/path_search.hpp"

namespace cairn {
namespace {

class Relocation {
 public:
  Relocation(const std::vector<PrefixReference>& references, const Prefixes& prefixes) {
    for (const PrefixReference& reference : references) {
      const std::string destination = prefixes.at(reference.package).string();
      if (destination == reference.path) continue;
      origins_.push_back(reference.path);
      destinations_.push_back(destination);
    }
  }

  bool moves_nothing() const { return origins_.empty(); }

  void edit_link(const fs::path& link) const { publish_symlink(replaced(fs::read_symlink(link).string()), link); }

  void edit_file(const fs::path& path) const {
    const fs::file_time_type modified = fs::last_write_time(path);
    const FileMatches found = find_paths_in_file(path, origins_);
    if (found.text) {
      write_file(path, replaced(read_file(path)));
    } else {
      overwrite_mentions(path, found.matches);
    }
    fs::last_write_time(path, modified);
  }

 private:
  std::string replaced(std::string_view text) const {
    std::string result;
    size_t copied = 0;
    for (const PathMatch& match : find_paths(text, origins_)) {
      result.append(text.substr(copied, match.offset - copied)).append(destinations_[match.path]);
      copied = match.offset + origins_[match.path].size();
    }
    return result.append(text.substr(copied));
  }

  void overwrite_mentions(const fs::path& path, const std::vector<PathMatch>& matches) const {
    const Descriptor file = Descriptor::open(path, O_WRONLY);
    for (const PathMatch& match : matches) {
      const std::string& destination = destinations_[match.path];
      const size_t room = origins_[match.path].size();
      // Only a match that no program uses can lack room here: any other was an obstacle.
      if (destination.size() > room) continue;
      lseek(file.number(), static_cast<off_t>(match.offset), SEEK_SET);
      write_all(file, std::string(room - destination.size(), '/') + destination, path);
    }
  }

  Strings origins_;
  Strings destinations_;
};

}  // namespace

std::optional<std::string> relocation_obstacle(const References& references, const std::string& name,
                                               const Prefixes& prefixes) {
  std::set<std::string> cramped;
  size_t shortfall = 0;
  for (const PrefixReference& reference : references.absolute) {
    const auto destination = prefixes.find(reference.package);
    if (destination == prefixes.end()) return fmt::format("it uses {}, which is not in the plan", reference.package);
    const size_t length = destination->second.string().size();
    if (length <= reference.path.size() || reference.compiled_into.empty()) continue;
    cramped.insert(reference.compiled_into.begin(), reference.compiled_into.end());
    shortfall = std::max(shortfall, length - reference.path.size());
  }
  if (!cramped.empty()) {
    return fmt::format(
        "a path that is compiled into {} would have to grow by {}; a producer that sets 'padding' leaves room",
        first_few({cramped.begin(), cramped.end()}), shortfall);
  }
  for (const std::string& neighbour : references.neighbours) {
    const auto found = prefixes.find(neighbour);
    if (found == prefixes.end() || found->second.parent_path() != prefixes.at(name).parent_path()) {
      return fmt::format("it looks for {} in its own store, but here that is in another root", neighbour);
    }
  }
  return std::nullopt;
}

void relocate(const fs::path& prefix, const References& references, const Prefixes& prefixes) {
  const Relocation relocation(references.absolute, prefixes);
  if (relocation.moves_nothing()) return;
  const fs::path real_prefix = fs::canonical(prefix);
  for (const std::string& name : references.files) {
    const fs::path path = prefix / name;
    if (!is_within(fs::weakly_canonical(path.parent_path()) / path.filename(), real_prefix)) {
      throw failure("the entry asks to edit {}, which is outside the package", name);
    }
    if (fs::is_symlink(path)) {
      relocation.edit_link(path);
    } else {
      relocation.edit_file(path);
    }
  }
}

}  // namespace cairn
