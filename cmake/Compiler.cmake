set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
# A fused multiply-add rounds differently, and a recording must replay alike on every machine.
add_compile_options(-ffp-contract=off)
if(FANECU_WERROR)
  add_compile_options(-Werror)
endif()

if(FANECU_SANITIZE OR FANECU_FUZZ)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # A report needs only line numbers, and the optimiser is slow on instrumented code.
  add_compile_options(${sanitizers} -fno-omit-frame-pointer -O1 -g1)
  add_link_options(${sanitizers})
endif()
if(FANECU_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
