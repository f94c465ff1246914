package dev.leverage;

import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Provider;
import dev.leverage.internal.backend.cpu.CpuProvider;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.testing.TestBackend;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Engines on back ends that the public API cannot name. */
public final class Engines {
  private Engines() {}

  /** An engine on one provider's default device. */
  public static Engine on(Provider provider) {
    return new Engine(new Dispatcher(provider, List.of(provider::openDefault), new CpuProvider()));
  }

  /** An engine on devices that are open already, and that it will close. */
  public static Engine on(Backend... devices) {
    return new Engine(
        new Dispatcher(
            TestBackend.provider(),
            Stream.of(devices).<Supplier<Backend>>map(device -> () -> device).toList(),
            new CpuProvider()));
  }

  /** An engine that chooses among providers, the CPU last. */
  public static Engine auto(Provider... providers) {
    return new Engine(new Dispatcher(List.of(providers)));
  }
}
