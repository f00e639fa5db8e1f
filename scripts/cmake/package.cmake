# One Debian package for each component, so that the program depends on neither MPI nor any headers.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Performance simulator for transformer workloads")
set(CPACK_PACKAGE_CONTACT "None (built from source)" CACHE STRING "The Maintainer field of the Debian packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME streamsim)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program, with its example scenarios, manual and shell completion.")
if(TARGET streamsim_mpi)
  set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS streamsim-mpi)
endif()

set(CPACK_DEBIAN_MPI_PACKAGE_NAME streamsim-mpi)
set(CPACK_DEBIAN_MPI_DESCRIPTION "The module that shares sweeps and plans among the ranks of an MPI job.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "streamsim (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_PACKAGE_RECOMMENDS openmpi-bin)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libstreamsim-dev)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static C++ library, with its header and CMake package.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libfmt-dev, libyaml-cpp-dev, zlib1g-dev")

include(CPack)
