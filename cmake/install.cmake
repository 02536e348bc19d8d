include(GNUInstallDirs)

# The installed program finds libraries from conda or from modules without LD_LIBRARY_PATH.
set_target_properties(foldgrid PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS foldgrid)

set(completion ${PROJECT_BINARY_DIR}/completion.bash)
install(CODE "execute_process(COMMAND \"$<TARGET_FILE:foldgrid>\" completion
              OUTPUT_FILE \"${completion}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${completion} RENAME foldgrid
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# These keep the layout of the checkout, so the links between the pages hold.
set(shared ${CMAKE_INSTALL_DATADIR}/foldgrid)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${shared})
install(DIRECTORY docs grids jobs DESTINATION ${shared}
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ
        REGEX "/(quickstart|setup|fetch-data)$" EXCLUDE)
install(PROGRAMS grids/fetch-data DESTINATION ${shared}/grids)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The foldgrid authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs decision lists and linear SVMs over a grid of features and parameters,
with MPI and OpenMP, and says which differences are significant.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mecab-ipadic-utf8")
include(CPack)
