cmake_minimum_required(VERSION 3.25)
project(Example LANGUAGES CXX)

find_package(Watchword REQUIRED COMPONENTS sched)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE Watchword::sched)
