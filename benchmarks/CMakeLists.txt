find_package(benchmark REQUIRED)

add_executable(scorer_benchmark scorer.cpp)
target_link_libraries(scorer_benchmark PRIVATE halocline_learn benchmark::benchmark_main)

add_executable(neural_step neural_step.cpp)
target_link_libraries(neural_step PRIVATE halocline_evaluate)
add_dependencies(neural_step modules)

add_executable(floors floors.cpp)
target_link_libraries(floors PRIVATE halocline_fill halocline_io)
