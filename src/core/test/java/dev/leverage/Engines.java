package dev.leverage;

import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Provider;
import dev.leverage.internal.backend.cpu.CpuProvider;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.testing.TestBackend;
import java.util.List;

/** Engines on back ends that the public API cannot name. */
public final class Engines {
  private Engines() {}

  /** An engine on one provider's default device. */
  public static Engine on(Provider provider) {
    return new Engine(new Dispatcher(provider, Provider::openDefault, new CpuProvider()));
  }

  /** An engine on a back end that is open already, and that it will close. */
  public static Engine on(Backend backend) {
    return new Engine(new Dispatcher(TestBackend.provider(), unused -> backend, new CpuProvider()));
  }

  /** An engine that chooses among providers, the CPU last. */
  public static Engine auto(Provider... providers) {
    return new Engine(new Dispatcher(List.of(providers)));
  }
}
