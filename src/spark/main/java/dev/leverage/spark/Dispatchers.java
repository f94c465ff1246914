package dev.leverage.spark;

import dev.leverage.BackendKind;
import dev.leverage.internal.kernel.Cores;
import dev.leverage.internal.runtime.Dispatcher;
import dev.leverage.internal.runtime.Providers;
import dev.leverage.internal.store.SafeText;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceInformation;
import org.jspecify.annotations.Nullable;

/**
 * The engines of a process: one for the CPU and one for each GPU, which last as long as it does.
 */
final class Dispatchers {
  /** The name of the resource that Spark hands out. */
  private static final String GPU = "gpu";

  private static final int HOST = -1;
  private static final Map<Integer, Dispatcher> OPEN = new ConcurrentHashMap<>();

  private Dispatchers() {}

  static Dispatcher host() {
    return OPEN.computeIfAbsent(HOST, Dispatchers::open);
  }

  /** Runs part of the present task on one core, with the GPU that Spark gave it or else the CPU. */
  static <T> T inTask(Function<Dispatcher, T> work) {
    int device = device(TaskContext.get().resourcesJMap().get(GPU));
    return Cores.onOne(() -> work.apply(OPEN.computeIfAbsent(device, Dispatchers::open)));
  }

  /** An engine for the steps between passes, which the caller closes to free their matrices. */
  static Dispatcher openForDriver(JavaSparkContext context) {
    return open(device(context.resources().get(GPU)));
  }

  private static Dispatcher open(int device) {
    return device == HOST
        ? Providers.open(BackendKind.CPU)
        : Providers.open(BackendKind.CUDA, new int[] {device});
  }

  private static int device(@Nullable ResourceInformation gpus) {
    if (gpus == null || gpus.addresses().length == 0) {
      return HOST;
    }
    String address = gpus.addresses()[0];
    if (!address.matches("\\d{1,9}")) {
      throw new IllegalArgumentException(
          "Spark gave the GPU address "
              + SafeText.quote(address)
              + ", which is no index of a CUDA device: have the discovery script list indices, such as 0 and 1");
    }
    return Integer.parseInt(address);
  }
}
