package dev.leverage.internal.backend.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The device code of kernels-cu/, as one text for a run-time compiler. */
public final class KernelSource {
  /** The files that every GPU back end compiles, in order. */
  private static final List<String> COMMON =
      List.of("portable.h", "elementwise.cu", "norms.cu", "assemble.cu", "spectral.cu");

  private KernelSource() {}

  /** The common files and then {@code more}, for blocks of {@code block} threads. */
  public static String text(int block, String... more) {
    StringBuilder text = new StringBuilder("#define BLOCK " + block + "\n");
    COMMON.forEach(name -> append(text, name));
    List.of(more).forEach(name -> append(text, name));
    return text.toString();
  }

  private static void append(StringBuilder text, String name) {
    try (InputStream in = KernelSource.class.getResourceAsStream(name)) {
      if (in == null) {
        throw new IllegalStateException("the jar lacks kernels-cu/" + name);
      }
      text.append("#line 1 \"").append(name).append("\"\n");
      text.append(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
