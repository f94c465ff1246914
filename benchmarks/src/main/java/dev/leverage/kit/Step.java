package dev.leverage.kit;

import dev.leverage.Kernel;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the process of a step knows of the run, and how it answers. */
final class Step {
  static final boolean QUICK = Boolean.getBoolean("leverage.kit.quick");

  static final int DIMENSION = 8;
  static final double NU = 1.5;
  static final double LENGTH_SCALE = 2;
  static final double LAMBDA = 1e-4;
  static final Kernel KERNEL = Kernel.matern(NU, LENGTH_SCALE);

  private Step() {}

  /** The time until this process is stopped. */
  static double secondsLeft() {
    return Integer.getInteger("leverage.kit.seconds", 3600)
        - ManagementFactory.getRuntimeMXBean().getUptime() / 1000.0;
  }

  static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** The flops of the factor and its inverse. */
  static double flops(int n) {
    return 2.0 * n * n * n / 3;
  }

  static void say(String format, @Nullable Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }

  /** Passes a figure to the table of targets. */
  static void figure(String name, double value) {
    System.out.println("@" + name + " " + value);
  }
}
