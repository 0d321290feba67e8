#include "build/systems.hpp"

#include "build/compile_ahead.hpp"
#include "build/environment.hpp"
#include "build/unity.hpp"

namespace cairn {
namespace {

Steps copy_commands(const BuildJob& job, const fs::path& project, const Placeholders& placeholders) {
  if (job.recipe().copy.empty()) return {{"cp", "-RPT", project, job.prefix()}};
  Strings parents = {"mkdir", "-p"};
  Steps commands;
  for (const auto& [from, to] : job.recipe().copy) {
    const fs::path destination = job.prefix() / placeholders.expand(to);
    parents.push_back(destination.parent_path());
    commands.push_back({"cp", "-RPT", project / placeholders.expand(from), destination});
  }
  commands.insert(commands.begin(), parents);
  return commands;
}

std::string cmake_run_path(const BuildJob& job) {
  Strings entries = {"$ORIGIN", "$ORIGIN/../lib"};
  append(entries, run_path_of(job));
  return join(entries, ";");
}

/// Makefiles, because every make obeys a jobserver and Ninja does so only from 1.13.
Strings cmake_configure(const BuildJob& job, const Stage& stage, const fs::path& project) {
  return {"cmake",
          "-G",
          "Unix Makefiles",
          "-S",
          project,
          "-B",
          ".",
          "-DCMAKE_MAKE_PROGRAM=" + (stage.control().shims() / "make").string(),
          "-DCMAKE_BUILD_TYPE=Release",
          "-DCMAKE_INSTALL_PREFIX=" + job.prefix().string(),
          "-DCMAKE_INSTALL_LIBDIR=lib",
          "-DCMAKE_INSTALL_RPATH=" + cmake_run_path(job),
          "-DCMAKE_FIND_USE_PACKAGE_REGISTRY=OFF",
          "-DFETCHCONTENT_FULLY_DISCONNECTED=ON"};
}

}  // namespace

fs::path project_directory(const BuildJob& job, const Stage& stage) {
  return job.recipe().subdir.empty() ? stage.source() : stage.source() / job.recipe().subdir;
}

SystemCommands system_commands(const BuildJob& job, const Stage& stage, const Placeholders& placeholders) {
  const BuildSystem system = job.recipe().system;
  const Strings args = placeholders.expand_all(job.recipe().args);
  const fs::path project = project_directory(job, stage);
  const std::string prefix = job.prefix();
  const fs::path directory = job.recipe().in_source || system == BuildSystem::make ? project : stage.build();

  if (system == BuildSystem::autotools) {
    // By a relative name, so that the stage's path is compiled into nothing.
    const fs::path script = "." / (project / "configure").lexically_relative(directory);
    const Strings configure = {script, "--prefix=" + prefix, "--libdir=" + prefix + "/lib"};
    Strings make = {"make"};
    if (job.recipe().bypass_libtool) make.emplace_back("LIBTOOL=cairn-step libtool $(top_builddir)/libtool");
    return {directory, {followed_by(configure, args)}, {make}, {{"make", "install"}}};
  }
  if (system == BuildSystem::cmake) {
    const Strings configure = followed_by(cmake_configure(job, stage, project), unity_arguments(job, stage));
    Steps build = compile_ahead_commands(job, stage);
    build.push_back({"make"});
    return {directory, {followed_by(configure, args)}, build, {{"cmake", "--install", "."}}};
  }
  if (system == BuildSystem::meson) {
    const Strings configure = {"meson",
                               "setup",
                               ".",
                               project,
                               "--prefix=" + prefix,
                               "--libdir=lib",
                               "--buildtype=release",
                               "--wrap-mode=nodownload"};
    return {directory, {followed_by(configure, args)}, {{"ninja"}}, {{"meson", "install", "--no-rebuild"}}};
  }
  if (system == BuildSystem::make) {
    return {directory,
            {},
            {followed_by(Strings{"make"}, args)},
            {followed_by(Strings{"make", "install", "PREFIX=" + prefix}, args)}};
  }
  if (system == BuildSystem::copy) return {directory, {}, {}, copy_commands(job, project, placeholders)};
  return {directory};
}

}  // namespace cairn
