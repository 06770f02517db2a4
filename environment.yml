# The build strings matter: without "cpu" the solver may pick CUDA, without "headless" it pulls in Qt.
channels: [conda-forge]
dependencies:
  # Build
  - gxx_linux-64=14
  - cmake>=3.29
  - ninja
  - ccache
  - mold
  - pkg-config
  - nodejs=22
  # Media and inference
  - ffmpeg=8.1=gpl*
  - libopencv=4.13=headless*
  - libblas=*=*netlib # OpenCV links a BLAS that we never call; OpenBLAS would start a thread for each core.
  - onnxruntime-cpp=1.24=*cpu*
  - libjpeg-turbo>=3
  - libjemalloc>=5.3
  # Network
  - libboost-headers>=1.91
  - libboost>=1.91
  - libgrpc
  - libcurl
  - prometheus-cpp
  - libsodium
  - mosquitto
  - openssl
  # Storage and formats
  - sqlitecpp
  - libpqxx
  - libutf8proc
  - zlib
  - yaml-cpp
  - nlohmann_json
  - pugixml
  # Terminal
  - cli11
  - spdlog
  # Tests, benchmarks and lint
  - gtest
  - mediamtx=1.17
  - postgresql
  - tbb-devel # What the scheduler is measured against.
  - python=3.12
  - clang-tools=22
  - clang-22 # The built-in headers that clang-tidy needs.
  - shellcheck
