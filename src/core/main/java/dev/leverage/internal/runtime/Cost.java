package dev.leverage.internal.runtime;

/**
 * What decides where a job runs.
 *
 * @param flops its work, roughly
 * @param hostOnly whether only the CPU can do it, whichever back end was named
 */
public record Cost(double flops, boolean hostOnly) {
  public static final Cost ON_HOST = new Cost(0, true);

  public static Cost of(double flops) {
    return new Cost(flops, false);
  }

  public Cost times(double count) {
    return new Cost(count * flops, hostOnly);
  }

  public Cost plus(Cost other) {
    return new Cost(flops + other.flops, hostOnly && other.hostOnly);
  }
}
