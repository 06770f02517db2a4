# cmake -DFOLDER=... -DOUTPUT=... -P embed.cmake: writes the C++ that holds every file of a folder.
file(GLOB_RECURSE files RELATIVE ${FOLDER} ${FOLDER}/*)
foreach(name ${files})
  file(READ ${FOLDER}/${name} bytes HEX)
  file(SIZE ${FOLDER}/${name} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"api/assets.hpp\"

std::span<const watchword::api::Asset> watchword::api::embedded_assets() {
  static constexpr Asset assets[] = {
${entries}  };
  return assets;
}
")
