package dev.leverage.internal.runtime;

import dev.leverage.BackendKind;
import dev.leverage.DeviceStatus;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Provider;
import dev.leverage.internal.backend.cpu.CpuProvider;
import dev.leverage.internal.backend.cuda.CudaProvider;
import dev.leverage.internal.backend.opencl.OpenClProvider;
import java.util.List;
import java.util.function.Function;

/** The back ends that there are. No other class names one. */
public final class Providers {
  private Providers() {}

  /** Every device of every back end. */
  public static List<DeviceStatus> devices() {
    return all().stream().flatMap(provider -> provider.devices().stream()).toList();
  }

  /** A dispatcher on a back end's best device, or one that chooses for each job. */
  public static Dispatcher open(BackendKind kind) {
    return kind == BackendKind.AUTO ? new Dispatcher(all()) : open(kind, Provider::openDefault);
  }

  /** A dispatcher on one device of a named back end. */
  public static Dispatcher open(BackendKind kind, int device) {
    return open(kind, provider -> provider.open(device));
  }

  private static Dispatcher open(BackendKind kind, Function<Provider, Backend> opener) {
    Provider named = all().stream().filter(p -> p.kind() == kind).findFirst().orElseThrow();
    return new Dispatcher(named, opener, new CpuProvider());
  }

  private static List<Provider> all() {
    return List.of(new CudaProvider(), new OpenClProvider(), new CpuProvider());
  }
}
