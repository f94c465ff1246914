"""Has Maven build the library, and puts it in the wheel with its runtime dependencies."""

import platform
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CHECKOUT = Path(__file__).resolve().parents[2]

# By the classifier of the native jars. The Linux tags are not manylinux, since OpenBLAS needs a
# newer glibc than most of those allow. A macOS wheel claims only the release that built it.
MACOS = platform.mac_ver()[0].split(".")[0]
PLATFORMS = {
    "linux-x86_64": "linux_x86_64",
    "linux-arm64": "linux_aarch64",
    "windows-x86_64": "win_amd64",
    "macosx-x86_64": f"macosx_{MACOS}_0_x86_64",
    "macosx-arm64": f"macosx_{MACOS}_0_arm64",
}


def build_jars(scratch: Path) -> Path:
    """Builds outside the checkout, so that no stale class or jar comes along."""
    maven = shutil.which("mvn")
    if maven is None:
        raise RuntimeError(
            "Building Leverage needs Maven (mvn) and a JDK of version 17 or later, and Maven is "
            "missing. Install both, for example by `apt install maven default-jdk` or "
            "`conda install -c conda-forge maven openjdk`."
        )
    jars = scratch / "target" / "launcher" / "lib"
    line = [maven, "-B", "-q", "-Dstyle.color=never", "-pl", "src/core", "-Dlauncher"]
    line += [f"-Dcheckout={scratch}", f"-DoutputDirectory={jars}", "-DincludeScope=runtime"]
    subprocess.run([*line, "compile", "dependency:copy-dependencies"], cwd=CHECKOUT, check=True)
    return jars


def platform_of(jars: Path) -> str:
    for classifier, tag in PLATFORMS.items():
        if any(jars.glob(f"openblas-*-{classifier}.jar")):
            return tag
    raise RuntimeError(f"Leverage has native libraries only for {', '.join(PLATFORMS)}.")


class Jars(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        jars = build_jars(Path(self.scratch.name))
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_of(jars)}"
        if version == "editable":
            beside_source = Path(self.root, "leverage", "jars")
            shutil.rmtree(beside_source, ignore_errors=True)
            shutil.copytree(jars, beside_source)
        else:
            build_data["force_include"][str(jars)] = "leverage/jars"
            build_data["force_include"][str(CHECKOUT / "LICENSE")] = "leverage/LICENSE"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
