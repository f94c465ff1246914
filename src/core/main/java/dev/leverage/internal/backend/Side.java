package dev.leverage.internal.backend;

/** The side on which a triangular matrix acts. */
public enum Side {
  LEFT,
  RIGHT
}
