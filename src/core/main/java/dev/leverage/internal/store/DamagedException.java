package dev.leverage.internal.store;

/** An archive does not hold what its format demands. The message says what. */
public final class DamagedException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public DamagedException(String what) {
    super(what);
  }
}
