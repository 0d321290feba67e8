# clang runs in custom commands here. Through the compilers' launcher, they too are scheduled, traced and cached.
string(REPLACE ";" " " launcher "$ENV{CMAKE_C_COMPILER_LAUNCHER}")
set_property(GLOBAL PROPERTY RULE_LAUNCH_CUSTOM "${launcher}")
