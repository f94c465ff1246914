package dev.leverage.internal.backend.cpu;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bytedeco.javacpp.Pointer;

/** How much more memory this process can take. */
final class HostMemory {
  private static final Path MEMINFO = Path.of("/proc/meminfo");

  /** The machine's memory, or the container's limit. */
  private static final long TOTAL =
      ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();

  /**
   * Left for what grows beside a job's matrices: the heap, compiled code and OpenBLAS's buffers.
   */
  private static final long RESERVE = 128 << 20;

  private HostMemory() {}

  static long freeBytes() {
    long free = Math.max(0, TOTAL - Pointer.physicalBytesInaccurate(Long.MAX_VALUE));
    free = Files.exists(MEMINFO) ? Math.min(free, available()) : free;
    return free - Math.min(RESERVE, free / 2);
  }

  /** Linux's own estimate, which counts the caches that it would drop. */
  private static long available() {
    try {
      for (String line : Files.readAllLines(MEMINFO)) {
        if (line.startsWith("MemAvailable:")) {
          return 1024
              * Long.parseLong(line.substring(line.indexOf(':') + 1).replace("kB", "").strip());
        }
      }
      return Long.MAX_VALUE;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
