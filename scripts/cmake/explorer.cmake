# Bundles the explorer, which `view -o model.html` writes, and appends it to the list LIST_NAME.
# esbuild and D3 come from Debian's packages, or else from `npm ci` in editors/vscode.
function(graphdef_embed_explorer list_name)
  set(extension ${PROJECT_SOURCE_DIR}/editors/vscode)
  find_program(ESBUILD esbuild PATHS ${extension}/node_modules/.bin REQUIRED)
  find_path(D3_MODULES_DIR d3-zoom/package.json
            PATHS /usr/share/nodejs ${extension}/node_modules NO_CMAKE_FIND_ROOT_PATH REQUIRED)

  file(GLOB inputs CONFIGURE_DEPENDS ${extension}/explorer/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  set(out ${CMAKE_CURRENT_BINARY_DIR}/explorer)
  # The aliases keep a node_modules folder beside the sources from being preferred.
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${D3_MODULES_DIR}
            ${ESBUILD} offline.ts explorer.css --bundle --minify --target=es2022 --log-level=error
            --alias:d3-zoom=${D3_MODULES_DIR}/d3-zoom
            --alias:d3-selection=${D3_MODULES_DIR}/d3-selection --outdir=${out}
    WORKING_DIRECTORY ${extension}/explorer COMMAND_ERROR_IS_FATAL ANY)

  # Each page holds the libraries' code, so it must hold their licences too.
  file(WRITE ${out}/notices "This page contains the following parts of D3.\n")
  foreach(library color dispatch drag ease interpolate selection timer transition zoom)
    find_file(D3_${library}_LICENSE NAMES LICENSE copyright NO_DEFAULT_PATH
              PATHS ${D3_MODULES_DIR}/d3-${library} /usr/share/doc/node-d3-${library})
    if(D3_${library}_LICENSE)
      file(READ ${D3_${library}_LICENSE} terms)
    else()
      # Minimal images of Debian and Ubuntu may install packages without /usr/share/doc.
      message(WARNING "The licence of d3-${library} is not installed, so pages will only link to it")
      set(terms "Copyright Mike Bostock: https://github.com/d3/d3-${library}/blob/main/LICENSE\n")
    endif()
    file(APPEND ${out}/notices "\nd3-${library}\n\n${terms}")
  endforeach()

  set(header server/io/explorer_page.h)
  graphdef_embed_now(${list_name} ${header} EmbeddedExplorerScript ${out}/offline.js)
  graphdef_embed_now(${list_name} ${header} EmbeddedExplorerStyle ${out}/explorer.css)
  graphdef_embed_now(${list_name} ${header} EmbeddedExplorerNotices ${out}/notices)
  set(${list_name} ${${list_name}} PARENT_SCOPE)
endfunction()
