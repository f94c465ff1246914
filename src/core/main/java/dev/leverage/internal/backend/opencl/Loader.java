package dev.leverage.internal.backend.opencl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Looks for the OpenCL loader before JOCL does. JOCL's native code reports a missing one on
 * standard output, where the results go.
 */
final class Loader {
  static final String MISSING =
      "the OpenCL loader (libOpenCL.so.1 or OpenCL.dll) cannot be loaded: install your GPU's"
          + " OpenCL driver and, on Debian or Ubuntu, ocl-icd-libopencl1";

  private Loader() {}

  static boolean installed() {
    String system = System.getProperty("os.name", "");
    boolean windows = system.startsWith("Windows");
    String folders =
        System.getProperty("java.library.path", "")
            + File.pathSeparator
            + Objects.requireNonNullElse(System.getenv(windows ? "PATH" : "LD_LIBRARY_PATH"), "");
    return system.startsWith("Mac")
        || found(windows ? "OpenCL.dll" : "libOpenCL.so.1", folders, Path.of("/etc/ld.so.cache"));
  }

  /** Whether the library is in a folder of a search path, or in the dynamic linker's cache. */
  static boolean found(String library, String folders, Path cache) {
    if (Stream.of(folders.split(File.pathSeparator)).anyMatch(f -> new File(f, library).isFile())) {
      return true;
    }
    try {
      return Files.readString(cache, ISO_8859_1).contains(library);
    } catch (IOException e) {
      return false; // not every system keeps a cache
    }
  }
}
