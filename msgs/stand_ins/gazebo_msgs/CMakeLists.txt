cmake_minimum_required(VERSION 3.20)
project(gazebo_msgs)
include(../stand_in.cmake)
