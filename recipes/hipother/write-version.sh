#!/bin/sh
# Writes, from HIP's VERSION file, the three files that clr's build would generate.
set -eu

{ read -r major && read -r minor && read -r patch; } <<END
$(grep -v '^#' "$1")
END

cat >include/hip/hip_version.h <<END
#pragma once
#define HIP_VERSION_MAJOR $major
#define HIP_VERSION_MINOR $minor
#define HIP_VERSION_PATCH $patch
#define HIP_VERSION_GITHASH ""
#define HIP_VERSION_BUILD_ID 0
#define HIP_VERSION_BUILD_NAME ""
#define HIP_VERSION $((major * 10000000 + minor * 100000 + patch))
END

mkdir -p share/hip
printf 'HIP_VERSION_%s\n' "MAJOR=$major" "MINOR=$minor" "PATCH=$patch" GITHASH=0 >share/hip/version

cat >lib/cmake/hip/hip-config-version.cmake <<END
set(PACKAGE_VERSION $major.$minor.$patch)
if(PACKAGE_FIND_VERSION VERSION_LESS_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
END
