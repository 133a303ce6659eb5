import subprocess

from harken.paths import project_dir
from harken.toolchain.cmake import ninja_path
from harken.toolchain.compilers import packaged_program, run_tool


def test_runtime_and_model_serve_under_add_subdirectory(tmp_path, tool):
    generated = tmp_path / "model [1]"
    generated.mkdir()
    (generated / "model.h").write_text('#include "harken_arch.h"\nint answer(void);\n')
    (generated / "model.c").write_text('#include "model.h"\nint answer(void) { return 42; }\n')
    (tmp_path / "main.c").write_text('#include "model.h"\nint main(void) { return answer(); }\n')
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(product C)
        set(HARKEN_GENERATED "{generated.as_posix()}")
        add_subdirectory("{project_dir().as_posix()}" harken)
        add_executable(product main.c)
        target_link_libraries(product PRIVATE harken::model)
    """)
    cmake = packaged_program("cmake", "data/bin", "cmake")
    tools = [f"-DCMAKE_C_COMPILER={tool('cc')}", f"-DCMAKE_MAKE_PROGRAM={ninja_path()}"]
    run_tool([cmake, "-GNinja", "-Bbuild", *tools], tmp_path)
    run_tool([cmake, "--build", "build"], tmp_path)
    assert subprocess.run([tmp_path / "build" / "product"], check=False).returncode == 42
