# cmake -DFOLDER=... -DOUTPUT=... -P embed.cmake: writes the C++ that holds every file of a folder.
file(GLOB_RECURSE files RELATIVE ${FOLDER} ${FOLDER}/*)
foreach(name ${files})
  file(READ ${FOLDER}/${name} bytes HEX)
  file(SIZE ${FOLDER}/${name} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"server/routes/assets.hpp\"

std::span<const watchword::server::Asset> watchword::server::embedded_assets() {
  static constexpr Asset assets[] = {
${entries}  };
  return assets;
}
")
