# What `cmake --install` and CPack ship. The programs find the rest by their own place, so the
# tree can be moved as a whole.

install(TARGETS warpsmith warpsmith-libfuzzer DESTINATION bin)
install(DIRECTORY seeds DESTINATION share/warpsmith)
install(PROGRAMS scripts/slurm-submit scripts/slurm-shard scripts/slurm-merge
  DESTINATION share/warpsmith/scripts)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/warpsmith)
install(DIRECTORY docs DESTINATION share/doc/warpsmith)
# The table of bugs links to the entries.
file(CREATE_LINK ../../warpsmith/seeds ${PROJECT_BINARY_DIR}/seeds-link SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/seeds-link DESTINATION share/doc/warpsmith RENAME seeds)

# These libraries are inside the programs, and their licences ask that their notices go along.
foreach(package libabsl-dev libcli11-dev nlohmann-json3-dev libsqlite3-dev libtomlplusplus-dev
    libclang-rt-19-dev libgoogle-perftools-dev libsqlitecpp-dev libelf-dev zlib1g-dev
    libzstd-dev libcereal-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/warpsmith/third-party
    RENAME ${package}.txt OPTIONAL)
endforeach()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME warpsmith-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Warpsmith developers")
set(CPACK_PACKAGE_DESCRIPTION "\
Warpsmith generates CUDA kernels, compiles them with NVRTC and ptxas, holds the
results against its own PTX emulator, and reduces each failure. NVIDIA's
compilers are not included; `warpsmith toolchain add` fetches them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For `toolchain add`.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-pip, ca-certificates")
include(CPack)
