#include "spec/settings.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/text.hpp"

namespace cairn {
namespace {

constexpr std::array<std::string_view, 6> flag_names = {"cflags",   "cxxflags", "fflags",
                                                        "cppflags", "ldflags",  "ldlibs"};

/// Spack's reserved variants, and what to do without them.
constexpr auto unsupported_settings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"dev_path", "give the directory to --source"},
    {"patches", "list them as 'patches' under [packages.NAME] in the configuration"},
    {"commit", "give the commit a version, in 'versions' under [packages.NAME] in the configuration"},
    {"namespace", "put the recipes that you want first with --repo"},
});

struct WrittenSetting {
  SpecCursor start;
  std::string name;
  bool propagates = false;
  SpecCursor value_start;
  std::string value;
};

std::string variant_name(SpecCursor& cursor) { return replace_all(cursor.take_name("a variant's name"), "-", "_"); }

bool is_gpu_list_name(std::string_view name) { return name == "amdgpu_target" || name == "test_target"; }

/// Whether a word goes on with a list of GPU targets, rather than naming the next package.
bool looks_like_gpu(SpecCursor cursor) {
  const std::string word = lower(cursor.take_while(is_name_character));
  return !cursor.at("=") && !cursor.at("@") &&
         any_glob_matches({"gfx[0-9]*", "mi[0-9]*", "rx[0-9]*", "[vw][0-9][0-9][0-9]*", "native", "instinct", "radeon",
                           "pro", "rx", "[0-9][0-9][0-9]*", "xt", "xtx", "gre"},
                          word);
}

/// The shell takes the quotes off `amdgpu_target="gfx90a gfx942"`, so the list may go on behind a blank.
std::string take_gpu_list(SpecCursor& cursor) {
  std::string list;
  while (true) {
    list += cursor.take_while([](char c) { return is_value_character(c) || c == ';'; });
    SpecCursor ahead = cursor;
    ahead.skip_blanks();
    if (!ahead.at(",") && !ahead.at(";") && !looks_like_gpu(ahead)) return list;
    if (!list.empty()) list += ' ';
    cursor = ahead;
  }
}

std::string take_setting_value(SpecCursor& cursor, const std::string& name) {
  if (cursor.at_quote()) return std::string(trim(cursor.take_quoted()));
  if (is_gpu_list_name(name)) return take_gpu_list(cursor);
  if (is_flag_name(name)) {
    return std::string(
        cursor.take_while([](char c) { return std::isgraph(static_cast<unsigned char>(c)) && c != '^' && c != '%'; }));
  }
  std::string value(cursor.take_while(is_value_character));
  while (value.ends_with(',') && !cursor.at_end()) {
    SpecCursor ahead = cursor;
    ahead.skip_blanks();
    if (!ahead.at_name()) break;
    value += ahead.take_while(is_value_character);
    cursor = ahead;
  }
  return value;
}

void set_variant(PackageSpec& package, const SpecCursor& start, const std::string& name, bool propagates,
                 const Values& values) {
  for (const Variants* earlier : {&package.variants, &package.propagated}) {
    const auto found = earlier->find(name);
    if (found == earlier->end() || found->second == values) continue;
    throw start.point(malformed("the variant '{}' is given twice, with different values", name)
                          .with_hint("give it once; several values are joined by commas"));
  }
  (propagates ? package.propagated : package.variants)[name] = values;
}

Values variant_values(const WrittenSetting& setting) {
  if (contains(setting.value, "*")) {
    throw setting.value_start.unsupported("wildcard values", "name the values, or leave the variant out");
  }
  Values values;
  for (const std::string& piece : split(setting.value, ",")) {
    const std::string value(trim(piece));
    if (!value.empty()) values.insert(lower(value) == "true" || lower(value) == "false" ? lower(value) : value);
  }
  if (values.empty()) throw setting.value_start.point(malformed("expected a value for '{}'", setting.name));
  return values;
}

void set_once(std::string& field, const std::string& value, const WrittenSetting& setting) {
  if (!field.empty() && field != value) {
    throw setting.start.point(malformed("'{}' is given twice, with different values", setting.name));
  }
  field = value;
}

void require_linux(const std::string& platform, const WrittenSetting& setting) {
  if (platform == "linux" || platform == "cray" || platform == "none") return;
  throw setting.value_start.unsupported(fmt::format("platform '{}'", platform), "cairn builds for Linux only");
}

/// The operating system has no part in a plan: packages are built for the one that cairn runs on.
void set_architecture(PackageSpec& package, const WrittenSetting& setting) {
  const Strings parts = split(lower(setting.value), "-");
  if (parts.size() == 3) {
    require_linux(parts.front(), setting);
  } else if (parts.size() != 1) {
    throw setting.value_start.point(malformed("expected PLATFORM-OS-TARGET, such as linux-rhel9-zen3"));
  }
  if (parts.back() != "none" && parts.back() != "linux") set_once(package.target, parts.back(), setting);
}

void apply_setting(PackageSpec& package, const WrittenSetting& setting) {
  const std::string& name = setting.name;
  if (is_flag_name(name)) {
    if (setting.propagates) {
      throw setting.start.unsupported(fmt::format("propagation of flags ({}==)", name),
                                      "set them on each package, or on the compiler in the configuration");
    }
    std::string& flags = package.flags[name];
    flags = std::string(trim(flags + " " + setting.value));
  } else if (is_gpu_list_name(name)) {
    // In Spack, `none` is the list of a package without GPU code, and `auto` is a library's own.
    if (lower(setting.value) == "none") return;
    set_once(name == "test_target" ? package.test_target : package.amdgpu_target,
             lower(setting.value) == "auto" ? "upstream" : setting.value, setting);
  } else if (name == "target") {
    set_once(package.target, lower(setting.value), setting);
  } else if (name == "arch" || name == "architecture") {
    set_architecture(package, setting);
  } else if (name == "platform") {
    require_linux(lower(setting.value), setting);
  } else if (name != "os" && name != "operating_system") {
    set_variant(package, setting.start, name, setting.propagates, variant_values(setting));
  }
}

}  // namespace

bool is_flag_name(std::string_view name) { return std::ranges::find(flag_names, name) != flag_names.end(); }

bool read_switch(SpecCursor& cursor, PackageSpec& package) {
  const SpecCursor start = cursor;
  for (const std::string_view sign : {"+", "~", "-"}) {
    if (!cursor.accept(sign)) continue;
    const bool propagates = cursor.accept(sign);
    set_variant(package, start, variant_name(cursor), propagates, {sign == "+" ? "true" : "false"});
    return true;
  }
  return false;
}

bool read_setting(SpecCursor& cursor, PackageSpec& package) {
  if (!cursor.at_name()) return false;
  const SpecCursor start = cursor;
  SpecCursor ahead = cursor;
  const std::string name = variant_name(ahead);
  // Spack 1.x writes `:=` for a complete list of values.
  if (!ahead.accept("=") && !ahead.accept(":=")) return false;
  for (const auto& [reserved, advice] : unsupported_settings) {
    if (name == reserved) throw start.unsupported(name + "=", std::string(advice));
  }

  const bool propagates = ahead.accept("=");
  cursor = ahead;
  const WrittenSetting setting{start, name, propagates, ahead, take_setting_value(cursor, name)};
  if (setting.value.empty() && !(is_flag_name(name) && ahead.at_quote())) {
    throw ahead.point(malformed("expected a value for '{}'", name));
  }
  apply_setting(package, setting);
  return true;
}

}  // namespace cairn
