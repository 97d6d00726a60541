# A libFuzzer target for each parser that we wrote. The parser's own sources are
# built again with ASan and coverage. `./run fuzz` runs them.
function(add_fuzzer Name Library)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  string(TOLOWER fuzz-${Name} Target)
  add_executable(${Target} EXCLUDE_FROM_ALL ${Name}.cpp ${ARGN})
  target_link_libraries(${Target} PRIVATE ${Library} pragmatune_internal)
  set(Flags -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_compile_options(${Target} PRIVATE ${Flags} -O1 -gline-tables-only)
  target_link_options(${Target} PRIVATE ${Flags})
endfunction()

add_fuzzer(Expressions pragmatune_runtime
  runtime/plan/ExprParser.cpp runtime/plan/Expr.cpp runtime/plan/Formula.cpp)
add_fuzzer(Npy pragmatune_runtime runtime/measure/Npy.cpp runtime/measure/Elements.cpp)
target_link_libraries(fuzz-npy PRIVATE Eigen3::Eigen)
add_fuzzer(Python pragmatune_runtime
  tool/t1/PythonSyntax.cpp tool/t1/PythonMeaning.cpp tool/t1/PythonArithmetic.cpp)
add_fuzzer(Clauses pragmatune_pragmas
  pragmas/syntax/Clause.cpp pragmas/syntax/Token.cpp pragmas/lower/Reader.cpp
  pragmas/lower/Macros.cpp pragmas/lower/Integers.cpp pragmas/lower/Bounds.cpp)
