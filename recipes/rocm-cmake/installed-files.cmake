# Stands in for upstream's CMakeLists.txt over Debian's binary package, which holds the files as upstream installs them.
cmake_minimum_required(VERSION 3.16)
project(rocm-cmake NONE)
install(DIRECTORY share/rocm share/rocmcmakebuildtools DESTINATION share)
