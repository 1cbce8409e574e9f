# Writes OUTPUT, a C++ file that defines one string constant for each NAME=PATH in FILES.

set(source "#include \"flamediff/svg/templates.h\"\n\nnamespace flamediff::templates {\n")
foreach(entry IN LISTS FILES)
  string(REGEX MATCH "^([A-Za-z]+)=(.+)" entry "${entry}")
  set(name ${CMAKE_MATCH_1})
  set(path ${CMAKE_MATCH_2})
  file(READ "${path}" text)
  # Minification turns `a[b[c]] > d` into this sequence.
  if(text MATCHES "]]>")
    message(FATAL_ERROR "${path} contains ']]>', which would end its CDATA section")
  endif()
  string(APPEND source "const std::string_view ${name} = R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE ${OUTPUT} "${source}}\n")
