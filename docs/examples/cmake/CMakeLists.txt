cmake_minimum_required(VERSION 3.13)
project(first C)

find_package(pscan 0.1 REQUIRED)
add_executable(first ../first.c)
target_link_libraries(first PRIVATE pscan::pscan)

add_executable(first_static ../first.c)
target_link_libraries(first_static PRIVATE pscan::static)
