# cmake -DPYTHON=... -DOUTPUT=... -P voice_model.cmake: writes the C++ that holds Silero VAD, and its licence beside it.
# The model comes from its makers' Python package, which is kept in the user's cache folder and never installed.
cmake_minimum_required(VERSION 3.29)
set(version 6.3)
set(checksum 4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90)
set(model silero_vad/data/silero_vad_16k_sequence.onnx)
set(licence silero_vad-${version}.dist-info/licenses/LICENSE)

set(cache $ENV{XDG_CACHE_HOME})
if(NOT cache)
  set(cache $ENV{HOME}/.cache)
endif()
set(cache ${cache}/watchword/wheels)
set(wheel ${cache}/silero_vad-${version}-py3-none-any.whl)

file(LOCK ${cache} DIRECTORY)
if(NOT EXISTS ${wheel})
  execute_process(COMMAND ${PYTHON} -m pip download silero-vad==${version} --no-deps --only-binary :all: --quiet
                          --disable-pip-version-check --dest ${cache})
endif()
if(NOT EXISTS ${wheel})
  message(FATAL_ERROR "pip could not download silero-vad ${version}. Get it elsewhere, and save it as ${wheel}")
endif()
file(SHA256 ${wheel} found)
if(NOT found STREQUAL checksum)
  message(FATAL_ERROR "${wheel} has the SHA-256 ${found}, not ${checksum}. Delete it and build again.")
endif()

cmake_path(GET OUTPUT PARENT_PATH folder)
file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${folder} PATTERNS ${model} ${licence})
file(COPY_FILE ${folder}/${licence} ${folder}/LICENSE.silero-vad)
file(SIZE ${folder}/${model} size)
file(WRITE ${OUTPUT} "#include <string_view>

asm(R\"(.pushsection .rodata
silero_bytes: .incbin \"${folder}/${model}\"
.popsection)\");
extern \"C\" [[gnu::visibility(\"hidden\")]] const char silero_bytes[];

namespace watchword::speech {
std::string_view embedded_silero() { return {silero_bytes, ${size}}; }
}
")
