#include <algorithm>
#include <set>

#include "stack/module_text.hpp"

// A module keeps its books in the environment:
//   __CAIRN_STACK_NAME       the hashed name of the stack that is loaded, under whichever name
//   __CAIRN_DEPENDENTS_HASH  the loaded modules that need that stack, each as NAME=HASHED_NAME
//   __CAIRN_ROLE_HASH        whether a guest was loaded alone or beside a host
//   __CAIRN_OFFERED_VARIABLE the guest that has set a variable, until a module with a claim to it is loaded

namespace cairn {
namespace {

constexpr std::string_view lua_functions = R"lua(
-- pushenv, unlike setenv, brings the former value back on unloading. One that was only offered is not worth that.
local function put(name, value)
  if mode() == "load" and os.getenv("__CAIRN_OFFERED_" .. name) then
    unsetenv("__CAIRN_OFFERED_" .. name)
    unsetenv(name)
  end
  pushenv(name, value)
end

-- Lmod 8 counts no references to an empty entry, so one is added only where it can be taken away again.
local function prepend_manuals(manuals)
  local alone = (os.getenv("MANPATH") or manuals):gsub(":+$", "") == manuals
  prepend_path("MANPATH", alone and manuals .. ":" or manuals)
end

-- Lmod lets a module go while others depend on it. It also unloads one only to load it again, which the module
-- cannot tell. So the dependents leave with it, and return if the same command brings the same stack back.
local function unload_dependents(hash)
  if mode() ~= "unload" then return end
  local dependents = os.getenv("__CAIRN_DEPENDENTS_" .. hash) or ""
  _cairn_unloaded = _cairn_unloaded or {}
  _cairn_unloaded[hash] = dependents
  for name in dependents:gmatch("([^:=]+)=[^:]+") do
    if isloaded(name) and not isPending(name) then
      LmodMessage("Unloading " .. name .. ", which needs " .. myModuleFullName())
      unload(name)
    end
  end
end

local function reload_dependents(hash)
  if mode() ~= "load" or not _cairn_unloaded then return end
  local dependents = _cairn_unloaded[hash] or ""
  _cairn_unloaded[hash] = nil
  for name, build in dependents:gmatch("([^:=]+)=([^:]+)") do
    if not isloaded(name:match("[^/]+")) then
      LmodMessage("Loading " .. name .. " again")
      _cairn_reloading = build
      load(name)
      _cairn_reloading = nil
    end
  end
end
)lua";

constexpr std::string_view lua_dependency_function = R"lua(
local function needs(name, build, marker, hash, own_build)
  depends_on(os.getenv(marker) == build and name or build)
  append_path("__CAIRN_DEPENDENTS_" .. hash, myModuleFullName() .. "=" .. own_build)
end
)lua";

constexpr std::string_view lua_guest_functions = R"lua(
-- Whether the environment had a ROCm or an MPI of its own when this module was loaded.
local function is_beside_host(hash, families, variables)
  local role = "alone"
  for _, family in ipairs(families) do
    if isloaded(family) or os.getenv("LMOD_FAMILY_" .. family:upper()) then role = "beside" end
  end
  for _, variable in ipairs(variables) do
    if os.getenv(variable) then role = "beside" end
  end
  if mode() ~= "load" then role = os.getenv("__CAIRN_ROLE_" .. hash) or role end
  setenv("__CAIRN_ROLE_" .. hash, role)
  return role == "beside"
end

local function offer(hash, name, value)
  local is_ours = os.getenv("__CAIRN_OFFERED_" .. name) == hash
  if not is_ours and (mode() == "unload" or os.getenv(name)) then return end
  setenv("__CAIRN_OFFERED_" .. name, hash)
  if (os.getenv(name) or value) == value then setenv(name, value) end
end
)lua";

constexpr std::string_view lua_choice_of_build = R"lua(
local build = {holder}
if mode() == "load" then
  if builds[_cairn_reloading] then build = _cairn_reloading end
elseif isloaded(myModuleFullName()) then
  build = os.getenv({marker}) or build
end
if builds[build] then builds[build]() else setenv({marker}, build) end
)lua";

std::string lua_string(std::string_view text) { return quoted_with("\\\"", text); }

std::string lua_list(const Strings& texts) { return "{" + join(texts_of(texts, lua_string), ", ") + "}"; }

std::string lua_marker_of(const Stack& stack) { return lua_string("__CAIRN_STACK_" + variable_word(stack.name)); }

std::string lua_hash_of(const Stack& stack) { return lua_string(short_hash(stack.hash)); }

std::string lua_prepend(const std::string& variable, const Strings& entries) {
  const std::string value = lua_string(join(entries, ":"));
  return variable == manual_path ? fmt::format("prepend_manuals({})", value)
                                 : fmt::format("prepend_path({}, {})", lua_string(variable), value);
}

Strings lua_search_paths(const ModuleContent& content) {
  Strings alone;
  Strings beside;
  for (const auto& [variable, entries] : content.stack.settings.prepend) {
    alone.push_back(lua_prepend(variable, entries));
    if (!content.guest) continue;
    if (const auto own = content.guest->own_directories.find(variable); own != content.guest->own_directories.end())
      beside.push_back(lua_prepend(variable, own->second));
    if (variable != manual_path)
      beside.push_back(fmt::format("append_path({}, {})", lua_string(variable), lua_string(join(entries, ":"))));
  }
  if (!content.guest) return alone;
  Strings lines = {"if beside then"};
  for (const std::string& line : beside) lines.push_back("  " + line);
  lines.emplace_back("else");
  for (const std::string& line : alone) lines.push_back("  " + line);
  return followed_by(lines, {"end"});
}

Strings lua_commands(const ModuleContent& content) {
  const Stack& stack = content.stack;
  const std::optional<Guest>& guest = content.guest;
  const std::string hash = lua_hash_of(stack);
  const std::string build = lua_string(stack.module_name());
  const auto unless_beside = [](const std::string& line) { return "if not beside then " + line + " end"; };

  Strings lines;
  for (const std::string& line : content.whatis) lines.push_back(fmt::format("whatis({})", lua_string(line)));
  lines.push_back(fmt::format("help({})", lua_string(content.help)));
  if (!content.warning.empty())
    lines.push_back(fmt::format(R"(if mode() == "load" then LmodMessage({}) end)", lua_string(content.warning)));
  lines.push_back(fmt::format("unload_dependents({})", hash));
  if (guest) {
    lines.push_back(fmt::format("local beside = is_beside_host({}, {}, {})", hash, lua_list(guest->families),
                                lua_list(guest->signs)));
  }
  // Before `family`, since this may unload the very module that Lmod would then set out to replace.
  for (const Stack& loaded : content.loads) {
    const std::string line =
        fmt::format("needs({}, {}, {}, {}, {})", lua_string(loaded.name), lua_string(loaded.module_name()),
                    lua_marker_of(loaded), lua_hash_of(loaded), build);
    lines.push_back(guest && guest->loads.contains(loaded.name) ? unless_beside(line) : line);
  }
  if (!stack.family.empty()) lines.push_back(fmt::format("family({})", lua_string(variable_word(stack.family))));
  lines.push_back(fmt::format("setenv({}, {})", lua_marker_of(stack), build));
  for (const auto& [name, value] : stack.settings.set) {
    const std::string setting = lua_string(name) + ", " + lua_string(value);
    lines.push_back(guest && guest->variables.contains(name)
                        ? unless_beside(fmt::format("offer({}, {})", hash, setting))
                        : fmt::format("put({})", setting));
  }
  append(lines, lua_search_paths(content));
  lines.push_back(fmt::format("reload_dependents({})", hash));
  return lines;
}

std::string lua_functions_for(const std::vector<ModuleContent>& builds) {
  std::string text(lua_functions);
  if (std::ranges::any_of(builds, [](const ModuleContent& build) { return !build.loads.empty(); }))
    text += lua_dependency_function;
  if (std::ranges::any_of(builds, [](const ModuleContent& build) { return build.guest.has_value(); }))
    text += lua_guest_functions;
  return text;
}

}  // namespace

std::string lua_module(const ModuleContent& content) {
  return fmt::format("-- Written by cairn for {}.\n{}\n{}\n", content.stack.label(), lua_functions_for({content}),
                     join(lua_commands(content), "\n"));
}

std::string lua_named_module(const Stack& holder, const std::vector<ModuleContent>& builds) {
  std::string text = fmt::format("-- {}\n{}\nlocal builds = {{}}\n", generated_notice, lua_functions_for(builds));
  for (const ModuleContent& build : builds) {
    text += fmt::format("\nbuilds[{}] = function()\n  {}\nend\n", lua_string(build.stack.module_name()),
                        join(lua_commands(build), "\n  "));
  }
  return text + fmt::format(lua_choice_of_build, fmt::arg("holder", lua_string(holder.module_name())),
                            fmt::arg("marker", lua_marker_of(holder)));
}

std::string lua_settings(std::string_view present, const std::string& package, const ModuleNames& names) {
  std::set<std::string> lines;
  for (const std::string& line : lines_of(present)) {
    if (line.starts_with("hide_version(") && !contains(line, "(\"" + package + "/")) lines.insert(line);
  }
  for (const std::string& name : names.hidden) lines.insert(fmt::format("hide_version({})", lua_string(name)));
  return lines.empty() ? "" : fmt::format("-- {}\n{}\n", generated_notice, join(lines, "\n"));
}

}  // namespace cairn
