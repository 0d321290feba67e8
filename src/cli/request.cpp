#include "cli/request.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <memory>
#include <mutex>

#include "base/hash.hpp"
#include "base/threads.hpp"
#include "build/tools.hpp"
#include "plan/lock_file.hpp"
#include "recipe/catalog.hpp"
#include "recipe/reach.hpp"
#include "site/spack_config.hpp"
#include "solve/deploy.hpp"
#include "solve/spack_environment.hpp"
#include "stack/module_tree.hpp"
#include "store/store.hpp"

namespace cairn {
namespace {

std::pair<std::string, Source> checkout_from(const std::string& argument) {
  const size_t equals = argument.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == argument.size()) {
    throw malformed("--source takes NAME=DIR, not '{}'", argument);
  }
  const fs::path directory = argument.substr(equals + 1);
  if (!fs::is_directory(directory)) throw failure("--source {}: {} is not a directory", argument, directory.string());
  const fs::path path = fs::canonical(directory);
  return {lower(argument.substr(0, equals)),
          {.kind = Source::Kind::directory, .location = path.string(), .tree = tree_hash(path)}};
}

/// Reuse and hints solve several times over, and must not go back to the file system each time.
template <typename Answer>
std::function<Answer(const std::string&)> remembering(std::function<Answer(const std::string&)> ask) {
  struct Memory {
    std::mutex mutex;
    std::map<std::string, Answer> known;
  };
  return [ask = std::move(ask), memory = std::make_shared<Memory>()](const std::string& key) {
    std::unique_lock lock(memory->mutex);
    if (const auto found = memory->known.find(key); found != memory->known.end()) return found->second;
    lock.unlock();
    Answer answer = ask(key);
    lock.lock();
    return memory->known.emplace(key, std::move(answer)).first->second;
  };
}

/// The solver asks for one recipe or manifest at a time, and reading them is half of planning.
void read_ahead(const Request& request, const Catalog& catalog, const Site& site) {
  const size_t threads = std::min(site.host.cores, 4);
  Strings names;
  for (const Spec& spec : request.specs) {
    if (!spec.root.name.empty()) names.push_back(spec.root.name);
  }
  append(names, reachable_packages(names, catalog, threads));
  if (request.fresh) return;
  for_each_overlapping(names.size(), threads, [&](size_t index) { request.installed.named(names[index]); });
}

void mark_actions(Plan& plan, const Site& site, Signatures signatures) {
  const Store store(site);
  store.mark_installed(plan);
  if (!site.caches.empty()) BinaryCache(site, signatures).mark(plan, store.prefixes(plan));
}

std::variant<Plan, Conflict> solve_at(const Site& site, const Request& request, const Catalog& catalog) {
  read_ahead(request, catalog, site);
  // OpenSSL takes milliseconds over its first digest, and the solver leaves the other cores idle.
  const auto first_digest = std::async(std::launch::async, sha256_of_text, "");
  return solve(request, catalog, site);
}

/// The file, if there is one, with the specs of the command line added.
StackFile stack_file_from(const RequestArguments& arguments, Context& context) {
  const fs::path& path = arguments.stack_file;
  StackFile file;
  if (!path.empty()) {
    file = is_spack_file(path) ? parse_spack_environment(read_file(path), path, context.site().host)
                               : parse_stack_file(read_file(path), path);
  }
  const std::string suffix = arguments.suffix.empty() ? "" : checked_suffix(arguments.suffix);
  if (arguments.words.empty() && !path.empty()) {
    for (StackEntry& entry : file.entries) {
      if (!suffix.empty()) entry.suffix += (entry.suffix.empty() ? "" : "-") + suffix;
    }
    return file;
  }
  for (Spec& spec : specs_from(arguments.words)) file.entries.push_back({std::move(spec), suffix});
  return file;
}

/// All but its specs.
Request request_for(const StackFile& file, const RequestArguments& arguments, Context& context) {
  Request request{
      .untested = arguments.untested, .fresh = arguments.fresh || file.fresh, .merge_xnack = arguments.merge_xnack};
  for (const std::string& argument : arguments.sources) {
    const auto [entry, is_first] = request.checkouts.insert(checkout_from(argument));
    if (!is_first) throw malformed("--source is given twice for {}", entry->first);
  }

  const Site& site = context.site();
  const Inventory installed = Store(site).inventory();
  request.installed = {remembering(installed.named), remembering(installed.hashed)};
  request.host_has = [&site, known = std::make_shared<std::map<std::string, bool>>()](const Tool& tool) {
    const auto [entry, is_new] = known->try_emplace(tool.str());
    if (is_new) entry->second = find_host_tool(tool, site).found.has_value();
    return entry->second;
  };
  return request;
}

/// The file's own, or else one that an earlier install has made.
Partition chosen_partition(const StackFile& file, const RequestArguments& arguments, const Site& site) {
  if (file.partitions.empty()) return partition_named(Store(site), arguments.partition);
  const auto found = std::ranges::find(file.partitions, arguments.partition, &Partition::name);
  if (found != file.partitions.end()) return *found;
  throw unknown_partition(arguments.partition, texts_of(file.partitions, &Partition::name), arguments.stack_file);
}

Deployment solved_deployment(const RequestArguments& arguments, Context& context) {
  StackFile file = stack_file_from(arguments, context);
  Request request = request_for(file, arguments, context);
  const Site& site = context.site();
  const Catalog catalog(site.repositories);
  check_partitions(file, catalog);
  if (!arguments.partition.empty()) file.partitions = {chosen_partition(file, arguments, site)};
  return plan_deployment(file, catalog, [&](const std::vector<Spec>& specs) {
    request.specs = specs;
    return solve_at(site, request, catalog);
  });
}

Deployment locked_deployment(const RequestArguments& arguments) {
  Deployment deployment = parse_deployment(read_file(arguments.lock), arguments.lock);
  if (arguments.partition.empty()) return deployment;
  const Strings names = partition_names(deployment);
  std::erase_if(deployment,
                [&](const DeploymentPart& part) { return part.publication.partition.name != arguments.partition; });
  if (deployment.empty()) throw unknown_partition(arguments.partition, names, arguments.lock);
  return deployment;
}

void write_lock_file(const fs::path& path, const Deployment& deployment) {
  // --lock and --file are easily mixed up, and a stack file is somebody's work.
  if (const std::string old = read_file_if_present(path).value_or(""); !old.empty() && !contains(old, "\"roots\"")) {
    throw failure("{} exists and is not a lock file", path.string())
        .with_hint("give --lock another name; a stack file goes to --file");
  }
  publish_file(fs::absolute(path), lock_text(deployment));
}

Deployment unmarked_deployment(const RequestArguments& arguments, Context& context) {
  if (arguments.lock.empty()) return solved_deployment(arguments, context);
  const bool has_specs = !arguments.words.empty() || !arguments.stack_file.empty();
  if (has_specs && arguments.writes_lock) {
    Deployment deployment = solved_deployment(arguments, context);
    write_lock_file(arguments.lock, deployment);
    return deployment;
  }
  if (has_specs || arguments.fresh || arguments.merge_xnack || !arguments.sources.empty() ||
      !arguments.suffix.empty()) {
    throw malformed("a lock file cannot be combined with specs or planning options")
        .with_hint("'cairn plan SPEC --lock FILE' writes a new one");
  }
  return locked_deployment(arguments);
}

}  // namespace

void RequestArguments::declare(CLI::App& app) {
  app.add_option("spec", words, "What to plan, such as ucx@1.13+rocm ^llvm+prebuilt")->type_name("SPEC");
  app.add_option("--file", stack_file, "A stack file, which lists specs; or a spack.yaml")->type_name("FILE");
  app.add_option("--partition", partition, "Only this partition of the file; or one that the root already has")
      ->type_name("NAME");
  app.add_option("--lock", lock,
                 writes_lock ? "Write the plan to a lock file; without specs, show the one that it holds"
                             : "Take the plan from a lock file")
      ->type_name("FILE");
  app.add_flag("--untested", untested, "Allow versions that are marked as untested");
  app.add_flag("--fresh", fresh, "Choose as if nothing were installed");
  app.add_flag("--unsigned", unsigned_caches, "Accept cached packages without a trusted signature");
  app.add_flag("--merge-xnack,--merge-targets", merge_xnack,
               "Build gfx90a in place of gfx90a:xnack- and gfx90a:xnack+");
  app.add_option("--source", sources, "Build a package from a local checkout")
      ->type_name("NAME=DIR")
      ->allow_extra_args(false);
}

void RequestArguments::declare_suffix(CLI::App& app) {
  app.add_option("--suffix", suffix, "Call the modules NAME/VERSION-TEXT")->type_name("TEXT");
}

Request request_from(const RequestArguments& arguments, Context& context) {
  const StackFile file = stack_file_from(arguments, context);
  if (!file.partitions.empty() || !arguments.partition.empty())
    throw malformed("a partition sets its own targets, so this cannot go with one").with_hint("give the specs instead");
  Request request = request_for(file, arguments, context);
  for (const StackEntry& entry : file.entries) request.specs.push_back(entry.spec);
  return request;
}

std::variant<Plan, Conflict> try_plan(const Request& request, Context& context) {
  auto result = solve_at(context.site(), request, Catalog(context.site().repositories));
  if (Plan* plan = std::get_if<Plan>(&result)) mark_actions(*plan, context.site(), Signatures::required);
  return result;
}

Deployment deployment_from(const RequestArguments& arguments, Context& context) {
  Deployment deployment = unmarked_deployment(arguments, context);
  for (DeploymentPart& part : deployment) mark_actions(part.plan, context.site(), arguments.signatures());
  return deployment;
}

Plan plan_from(const RequestArguments& arguments, Context& context) {
  return only_plan_of(deployment_from(arguments, context));
}

}  // namespace cairn
