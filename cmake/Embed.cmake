# The Python, CUDA, HTML, CSS and JavaScript that Warpsmith ships are built into the binary, so that
# it needs no file beside it. Including "routes/cute/worker.py.h" gives the text of that file as
# embedded::worker_py. Two such files must not have one name.
function(embed_files folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ${folder}/*.py ${folder}/*.cu ${folder}/*.cuh ${folder}/*.html ${folder}/*.css ${folder}/*.js)
  foreach(file ${files})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    configure_file(cmake/embedded.h.in generated/${file}.h @ONLY)
  endforeach()
endfunction()
