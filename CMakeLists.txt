# The build lives in firmware/, beside the sources.
cmake_minimum_required(VERSION 3.20)
project(harken LANGUAGES C)
add_subdirectory(firmware)
