cmake_minimum_required(VERSION 3.13)
project(solver CXX)

find_package(MPI REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(QREMAP REQUIRED IMPORTED_TARGET qremap-mpi)

add_executable(solver solver.cpp)
target_link_libraries(solver PkgConfig::QREMAP MPI::MPI_CXX)
