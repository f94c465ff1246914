package dev.leverage.testing;

import dev.leverage.Engine;
import dev.leverage.Engines;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Provider;

/** The back end under test, which the system property {@code leverage.test.backend} names. */
public final class TestBackend {
  private TestBackend() {}

  public static Provider provider() {
    String name = System.getProperty("leverage.test.backend", "cpu");
    String type =
        switch (name) {
          case "cpu" -> "dev.leverage.internal.backend.cpu.CpuProvider";
          case "cuda" -> "dev.leverage.internal.backend.cuda.CudaProvider";
          case "opencl" -> "dev.leverage.internal.backend.opencl.OpenClProvider";
          default -> name;
        };
    try {
      var constructor = Class.forName(type).asSubclass(Provider.class).getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("no provider " + name, e);
    }
  }

  public static Backend open() {
    return provider().openDefault();
  }

  public static Engine engine() {
    return Engines.on(provider());
  }
}
