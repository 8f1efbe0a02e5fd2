# cmake -DOUTPUT=viewer_files.cpp -DPAGE=... -DSTYLE=... -DSCRIPT=... -P embed_viewer.cmake
# Each of the three is a list of files, which are joined.
set(source "#include \"report/viewer_files.h\"\n")
foreach(part Page Style Script)
  string(TOUPPER ${part} files)
  string(APPEND source "constinit const std::string_view nexus::report::kViewer${part} = [] {\n")
  string(APPEND source "using std::operator\"\"sv;\nreturn R\"embedded(")
  foreach(file IN LISTS ${files})
    file(READ ${file} text)
    string(APPEND source "${text}")
  endforeach()
  string(APPEND source ")embedded\"sv;\n}();\n")
endforeach()
file(WRITE ${OUTPUT} "${source}")
