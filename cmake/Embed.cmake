# embed_files(OUTPUT FILE...) writes the table that base/embedded.h declares.
# The same file is the script that the build runs.

function(embed_files output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DOUTPUT=${output}" "-DFILES=${ARGN}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding profiles, DBC files, maps and pages"
    VERBATIM)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(source "#include \"base/embedded.h\"\n\nconst struct embedded embedded_files[] = {\n")
  foreach(path IN LISTS FILES)
    get_filename_component(name ${path} NAME)
    get_filename_component(folder ${path} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND source "    {\"${folder}\", \"${name}\", \"${escaped}\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "${source}    {0},\n};\n")
endif()
