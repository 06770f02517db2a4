# The conda package. Build it with "./run package conda". Keep the pins in step with ../environment.yml.
package:
  name: watchword
  version: ${{ env.get("WATCHWORD_VERSION") }}

source:
  path: ..
  filter:
    exclude: [build/, data/, web/node_modules/]

build:
  script:
    - export CCACHE_BASEDIR="$SRC_DIR/.." CCACHE_COMPILERCHECK=content
    - >-
      WATCHWORD_ENV="$BUILD_PREFIX" WATCHWORD_ARCH="$(uname -m)" cmake --preset release
      -DBUILD_TESTING=OFF -DWATCHWORD_BUNDLE_LIBRARIES=OFF
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_BUILD_RPATH="$PREFIX/lib" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DPYTHON="$BUILD_PREFIX/bin/python"
    - ninja -C build -j "$CPU_COUNT" install

requirements:
  build:
    - gxx_${{ target_platform }} 14.*
    - sysroot_${{ target_platform }} 2.34.*
    - cmake >=3.29
    - ninja
    - ccache
    - mold
    - pkg-config
    - nodejs 22.*
    - python 3.12.*
    - pip # Gets the voice detector.
  # Each of these that has a library adds itself to the run-time dependencies, at a version that fits.
  host:
    - ffmpeg 8.1.* gpl*
    - libopencv 4.13.* headless*
    - libblas * *netlib
    - onnxruntime-cpp 1.24.* *cpu*
    - libjpeg-turbo >=3
    - libjemalloc
    - libboost-headers >=1.91
    - libboost >=1.91
    - libgrpc
    - libprotobuf
    - libabseil
    - libcurl
    - prometheus-cpp
    - libsodium
    - mosquitto
    - openssl
    - sqlitecpp
    - libsqlite >=3.44 # For string_agg.
    - libpqxx
    - libutf8proc
    - zlib
    - yaml-cpp
    - nlohmann_json
    - pugixml
    - cli11
    - spdlog
    - fmt
  # They do not say which build, though. Left to itself, the solver may pick Qt, CUDA or OpenBLAS.
  run:
    - ffmpeg * gpl*
    - libopencv * headless*
    - libblas * *netlib
    - onnxruntime-cpp * *cpu*
    - libjemalloc >=5.3

tests:
  - script:
      - test "$(watchword --version)" = "watchword $PKG_VERSION"
      - watchword check --config "$PREFIX/share/watchword/watchword.example.yml" --data data

about:
  summary: One server that watches cameras and transcribes speech
  license: Apache-2.0
  license_file: LICENSE
