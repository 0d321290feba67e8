#include "site/spack_config.hpp"

#include <algorithm>
#include <cctype>

#include "site/declarations.hpp"
#include "site/spack_schema.hpp"
#include "site/user_paths.hpp"
#include "site/yaml_reader.hpp"
#include "spec/settings.hpp"
#include "target/cpu_target.hpp"

namespace cairn {
namespace {

/// Spack fills in `$NAME` and `${NAME}`, and leaves alone those that are not set.
std::string with_variables(const std::string& text, const Environment& environment) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const bool braced = text.compare(at, 2, "${") == 0;
    const size_t start = at + (braced ? 2 : 1);
    size_t end = start;
    while (text[at] == '$' && (std::isalnum(static_cast<unsigned char>(text[end])) || text[end] == '_')) ++end;
    const std::string name = text.substr(start, end - start);
    const auto variable = environment.find(name == "user" ? "USER" : name);
    if (name.empty() || variable == environment.end() || (braced && text[end] != '}')) {
      result += text[at++];
    } else {
      result += variable->second;
      at = end + (braced ? 1 : 0);
    }
  }
  return result;
}

Spec spack_spec(const YamlValue& value) { return parse_spec(value.string(), value.place); }

std::vector<YamlValue> spack_list(const YamlValue& mapping, std::string_view key) {
  const YamlValue* list = mapping.find(key);
  return list ? list->items() : std::vector<YamlValue>{};
}

const std::vector<YamlValue>& spack_entries(const YamlValue& mapping, std::string_view key) {
  static const std::vector<YamlValue> none;
  const YamlValue* inner = mapping.find(key);
  return inner ? inner->entries() : none;
}

/// An item of `require:` or `prefer:`: a spec, or a mapping that holds one.
YamlValue unconditional_spec(const YamlValue& item) {
  if (item.shape != YamlValue::Shape::mapping) return item;
  for (const YamlValue& entry : item.entries()) {
    if (entry.key == "message" || entry.key == "spec") continue;
    if ((entry.key == "one_of" || entry.key == "any_of") && entry.items().size() == 1) continue;
    throw failure("cairn does not support '{}' in Spack's '{}'", entry.key, item.key)
        .at(entry.place)
        .with_hint("state one spec that always holds");
  }
  for (const char* key : {"one_of", "any_of"}) {
    if (const YamlValue* choices = item.find(key)) return choices->items().front();
  }
  return item.at("spec");
}

class SpackReader {
 public:
  SpackReader(const fs::path& file, Site& site) : resolver_{site.host.environment, file.parent_path()}, site_(site) {}

  SpackRefusals read(const YamlValue& document) {
    for (const YamlValue& section : document.entries()) {
      if (section.overrides && section.key == "packages") site_.packages.clear();
      if (section.overrides && section.key == "compilers") site_.compilers.clear();
    }
    for (const YamlValue& entry : spack_list(document, "compilers")) read_compiler(entry.at("compiler"));
    SpackRefusals refusals;
    for (const YamlValue& package : spack_entries(document, "packages")) {
      try {
        read_package(package);
      } catch (const Error& error) {
        if (error.fault() == Fault::malformed) throw;
        refusals.emplace(lower(package.key), error);
      }
    }
    prepend(site_.compilers, compilers_);
    return refusals;
  }

 private:
  void ignore(const YamlValue& value, std::string_view what) {
    site_.ignored.push_back(fmt::format("{}: {}", value.place.str(), what));
  }

  /// Older files say `None` for a language that the compiler lacks.
  fs::path path(const YamlValue* value) const {
    if (!value || value->string().empty() || value->string() == "None") return {};
    return resolver_.path(with_variables(value->string(), resolver_.environment));
  }

  /// `holder` has the `flags` and the keys that change a compiler's surroundings.
  void add_compiler(const Spec& spec, const YamlValue& holder, const YamlValue& cc, const YamlValue* cxx,
                    const YamlValue* fc) {
    Compiler compiler = declared_compiler(spec);
    compiler.cc = path(&cc);
    compiler.cxx = path(cxx);
    compiler.fc = path(fc);
    for (const YamlValue& flags : spack_entries(holder, "flags")) {
      if (is_flag_name(flags.key) && flags.shape != YamlValue::Shape::null) compiler.flags[flags.key] = flags.string();
    }
    for (const YamlValue& directory : spack_list(holder, "extra_rpaths")) {
      std::string& ldflags = compiler.flags["ldflags"];
      ldflags += (ldflags.empty() ? "-Wl,-rpath," : " -Wl,-rpath,") + path(&directory).string();
    }
    for (const char* key : {"modules", "environment"}) {
      const YamlValue* value = holder.find(key);
      if (value && !value->children.empty()) ignore(*value, fmt::format("'{}' of {}", key, compiler.str()));
    }
    compilers_.push_back(std::move(compiler));
  }

  bool is_for_other_machines(const YamlValue* target) const {
    const std::string& family = cpu_target_named(site_.host.cpu_target).family;
    return target && std::ranges::any_of(cpu_targets(), [&](const CpuTarget& known) {
             return known.name == target->string() && known.family != family;
           });
  }

  void read_compiler(const YamlValue& entry) {
    const Spec spec = spack_spec(entry.at("spec"));
    const YamlValue& paths = entry.at("paths");
    if (!is_known_compiler(spec.root.name)) {
      ignore(entry, spec.str() + ", which is not gcc, clang or aocc");
    } else if (is_for_other_machines(entry.find("target"))) {
      ignore(entry, spec.str() + ", which is for another family of CPUs");
    } else if (path(paths.find("cc")).empty()) {
      ignore(entry, spec.str() + ", which has no C compiler");
    } else {
      add_compiler(spec, entry, paths.at("cc"), paths.find("cxx"), paths.find("fc"));
    }
  }

  /// Since 1.0, Spack declares a compiler as an external with the paths of its programs.
  void read_compiler_external(Spec spec, const YamlValue& attributes) {
    const YamlValue* programs = attributes.find("compilers");
    if (spec.root.name == "llvm") spec.root.name = "clang";
    if (!programs || !programs->find("c") || !is_known_compiler(spec.root.name)) return;
    add_compiler(spec, attributes, programs->at("c"), programs->find("cxx"), programs->find("fortran"));
  }

  External read_external(const std::string& package, const YamlValue& entry) {
    // One that only names modules keeps an empty prefix, and is refused if a plan comes to need it.
    const YamlValue* prefix = entry.find("modules") ? entry.find("prefix") : &entry.at("prefix");
    External external = declared_external(package, spack_spec(entry.at("spec")), path(prefix));
    if (const YamlValue* attributes = entry.find("extra_attributes"))
      read_compiler_external(external.spec, *attributes);
    return external;
  }

  static std::vector<Spec> constraints(const std::string& package, const YamlValue& list, const std::string& sigil) {
    std::vector<Spec> specs;
    for (const YamlValue& item : list.items()) {
      const YamlValue spec = unconditional_spec(item);
      specs.push_back(declared_constraint(package, sigil + spec.string(), spec.place));
    }
    return specs;
  }

  void read_providers(const YamlValue& providers) {
    for (const YamlValue& list : providers.entries()) {
      Strings names;
      for (const YamlValue& provider : list.items()) names.push_back(spack_spec(provider).root.name);
      prepend(site_.packages[declared_package_name(list.key, list.place)].providers, names);
    }
  }

  void read_package(const YamlValue& package) {
    static const std::map<std::string, std::string> preference_sigils = {
        {"prefer", ""}, {"variants", ""}, {"version", "@"}, {"compiler", "%"}, {"target", "target="}};
    const std::string name = declared_package_name(package.key, package.place);
    PackagePolicy& policy = site_.packages[name];
    if (package.overrides) policy = {};
    for (const YamlValue& entry : package.entries()) {
      if (entry.key == "externals") {
        std::vector<External> externals;
        for (const YamlValue& item : entry.items()) externals.push_back(read_external(name, item));
        if (entry.overrides) policy.externals.clear();
        prepend(policy.externals, externals);
      } else if (entry.key == "buildable") {
        policy.buildable = entry.boolean();
        policy.buildable_place = entry.place;
      } else if (entry.key == "require") {
        if (entry.overrides) policy.require.clear();
        prepend(policy.require, constraints(name, entry, ""));
      } else if (preference_sigils.contains(entry.key)) {
        prepend(policy.prefer, constraints(name, entry, preference_sigils.at(entry.key)));
      } else if (entry.key == "providers") {
        read_providers(entry);
      } else if (entry.key == "conflict") {
        throw failure("cairn does not support Spack's 'conflict'").at(entry.place).with_hint("require the opposite");
      } else {
        ignore(entry, fmt::format("'{}' of {}", entry.key, name));
      }
    }
  }

  PathResolver resolver_;
  Site& site_;
  std::vector<Compiler> compilers_;
};

}  // namespace

bool is_spack_file(const fs::path& file) {
  return any_glob_matches({".yaml", ".yml"}, lower(file.extension().string()));
}

SpackRefusals apply_spack_config(std::string_view text, const fs::path& file, Site& site) {
  const YamlValue document = YamlValue::parse(text, file);
  check_spack_keys(document);
  return SpackReader(file, site).read(document);
}

}  // namespace cairn
