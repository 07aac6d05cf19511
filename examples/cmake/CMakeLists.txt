cmake_minimum_required(VERSION 3.13)
project(solver CXX)

find_package(qremap REQUIRED COMPONENTS mpi)

add_executable(solver solver.cpp)
target_link_libraries(solver PRIVATE qremap::mpi)
