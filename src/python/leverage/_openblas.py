"""Keeps the library's calls to BLAS on its own OpenBLAS.

Linux gives a routine such as `cblas_dgemm` to the first library that offers it to the whole
process, and NumPy's MKL does. Our calls would then escape our limits on threads, and fail where
that BLAS has wider integers. So the bindings are opened here, before Java opens them, in the mode
that prefers their own dependencies.
"""

import contextlib
import ctypes
import os
from typing import Any

import jpype


def bind(class_loader: Any) -> None:  # noqa: ANN401 (an object in the JVM)
    if not hasattr(os, "RTLD_DEEPBIND"):  # Other systems bind each routine to a named library.
        return
    javacpp = jpype.JClass("org.bytedeco.javacpp.Loader", loader=class_loader)
    for name in ("openblas_nolapack", "openblas"):
        # JClass would initialise the nested classes, which open the libraries.
        binding = class_loader.loadClass(f"org.bytedeco.openblas.presets.{name}")
        properties = javacpp.loadProperties(binding, javacpp.loadProperties(), True)
        needed = properties.get("platform.preload") if name == "openblas_nolapack" else []
        for library in [*needed, f"jni{name}"]:
            urls = javacpp.findLibrary(binding, properties, library)
            for url in [url for url in urls if url.getProtocol() == "jar"][:1]:
                # Java meets the same failure if the CPU back end is used, and gives its cure.
                with contextlib.suppress(OSError, jpype.JClass("java.io.IOException")):
                    path = str(javacpp.cacheResource(url).getPath())
                    if "openblas" in os.path.basename(path):
                        ctypes.CDLL(path, os.RTLD_DEEPBIND)
