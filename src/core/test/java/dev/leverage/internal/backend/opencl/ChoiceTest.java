package dev.leverage.internal.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.leverage.BackendException;
import dev.leverage.internal.backend.gpu.KernelShape;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The choice of a device and of the kernels' shape, which needs no driver. */
class ChoiceTest {
  private static OpenClDevice device(
      boolean gpu, boolean ownMemory, boolean float64, long gibibytes) {
    Capacity capacity = new Capacity(!gpu, gibibytes << 30, 1 << 30, 32768, 256);
    return new OpenClDevice(null, null, "a device", gpu, ownMemory, float64, capacity);
  }

  @Test
  void aDiscreteGpuWithFloat64ComesFirst() {
    OpenClDevice cpu = device(false, false, true, 128);
    OpenClDevice integrated = device(true, false, true, 64);
    OpenClDevice discrete = device(true, true, true, 8);
    OpenClDevice single = device(true, true, false, 16);
    assertSame(discrete, OpenClProvider.bestGpu(List.of(cpu, integrated, single, discrete)));
    assertSame(integrated, OpenClProvider.best(List.of(cpu, single, integrated)));
    assertSame(cpu, OpenClProvider.best(List.of(single, cpu)));
    assertThrows(BackendException.class, () -> OpenClProvider.bestGpu(List.of(cpu)));
  }

  @Test
  void shapesKeepWithinTheLimits() {
    for (int groupSize : new int[] {1, 3, 12, 64, 191, 256, 1024}) {
      for (int local : new int[] {1024, 2048, 16384, 32768, 65536}) {
        for (boolean cpu : new boolean[] {false, true}) {
          KernelShape shape = Shapes.within(new Capacity(cpu, 1, 1, local, groupSize), groupSize);
          assertEquals(1, Integer.bitCount(shape.block()));
          assertTrue(Math.max(shape.block(), shape.gemm().threads()) <= groupSize, shape::toString);
          assertTrue(shape.gemm().localBytes() <= local, shape::toString);
          assertTrue(8 * shape.leaf() * (shape.leaf() + 1) <= local, shape::toString);
        }
      }
    }
  }
}
