package dev.leverage.internal.backend.cuda;

import dev.leverage.internal.backend.Precision;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;

/**
 * The scalar arguments of one call through JCuda, in numbered slots off the heap.
 *
 * <p>JCuda pins an array for a whole call, and a call blocks while the device's queue is full.
 * Scalars in arrays would so stop the garbage collector, for every thread, during most of a job.
 */
final class Scalars {
  private final ByteBuffer slots;
  private final Pointer start;

  Scalars(int count) {
    slots = ByteBuffer.allocateDirect(count * Long.BYTES).order(ByteOrder.nativeOrder());
    start = Pointer.to(slots);
  }

  Pointer putInt(int slot, int value) {
    slots.putInt(slot * Long.BYTES, value);
    return at(slot);
  }

  Pointer putLong(int slot, long value) {
    slots.putLong(slot * Long.BYTES, value);
    return at(slot);
  }

  Pointer putDouble(int slot, double value) {
    slots.putDouble(slot * Long.BYTES, value);
    return at(slot);
  }

  /** A scalar of a BLAS routine of this precision. */
  Pointer put(int slot, double value, Precision precision) {
    if (precision == Precision.FLOAT64) {
      return putDouble(slot, value);
    }
    slots.putFloat(slot * Long.BYTES, (float) value);
    return at(slot);
  }

  private Pointer at(int slot) {
    return start.withByteOffset((long) slot * Long.BYTES);
  }
}
