# Source files that the build writes. Each function appends the file's path to the list LIST_NAME.

# Defines `std::string_view graphdef::NAME()`, declared in HEADER, which returns the bytes of FILE.
function(graphdef_embed list_name header name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  graphdef_embed_now(${list_name} ${header} ${name} ${file})
  set(${list_name} ${${list_name}} PARENT_SCOPE)
endfunction()

# The same for a FILE that CMake itself writes, and that must not make it configure again.
function(graphdef_embed_now list_name header name file)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.cc)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "@header@"
std::string_view graphdef::@name@() {
  static const char kBytes[] = "@escaped@";
  return {kBytes, sizeof kBytes - 1};
}
]])
  set(${list_name} ${${list_name}} ${output} PARENT_SCOPE)
endfunction()

# Defines `std::span<const TYPE* const> graphdef::NAME()`, declared in HEADER. It lists one
# `extern const TYPE` for each source file in FOLDER. PATTERN is that constant's name in the
# namespace graphdef, where <file> stands for foo_bar and <File> for FooBar in foo_bar.cc.
function(graphdef_table list_name header name type pattern folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.cc)
  set(declarations "")
  set(rows "")
  foreach(file ${files})
    get_filename_component(stem ${file} NAME_WE)
    string(REPLACE "_" ";" words ${stem})
    set(camel_case "")
    foreach(word ${words})
      string(SUBSTRING ${word} 0 1 initial)
      string(SUBSTRING ${word} 1 -1 rest)
      string(TOUPPER ${initial} initial)
      string(APPEND camel_case ${initial}${rest})
    endforeach()
    string(REPLACE "<file>" ${stem} constant ${pattern})
    string(REPLACE "<File>" ${camel_case} constant ${constant})
    string(REGEX REPLACE "(.*)::(.*)" "namespace \\1 { extern const ${type} \\2; }\n" declaration
           ${constant})
    string(APPEND declarations "${declaration}")
    string(APPEND rows "      &${constant},\n")
  endforeach()
  list(LENGTH files count)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.cc)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include <array>
#include "@header@"
namespace graphdef {
@declarations@
std::span<const @type@* const> @name@() {
  static constexpr std::array<const @type@*, @count@> kTable = {
@rows@  };
  return kTable;
}
}
]])
  set(${list_name} ${${list_name}} ${output} PARENT_SCOPE)
endfunction()
