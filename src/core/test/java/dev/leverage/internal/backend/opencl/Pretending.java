package dev.leverage.internal.backend.opencl;

import dev.leverage.BackendKind;
import dev.leverage.DeviceStatus;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Provider;
import dev.leverage.internal.backend.gpu.KernelSource;
import java.util.List;

/** The first device, with the capacity that the system properties {@code pretend.*} give it. */
final class Pretending implements Provider {
  @Override
  public BackendKind kind() {
    return BackendKind.OPENCL;
  }

  @Override
  public List<DeviceStatus> devices() {
    return new OpenClProvider().devices();
  }

  @Override
  public Backend open(int index) {
    OpenClDevice device = OpenClProvider.found().get(index);
    Capacity real = device.capacity();
    Capacity pretended =
        new Capacity(
            Boolean.getBoolean("pretend.cpu"),
            real.memoryBytes(),
            Long.getLong("pretend.bufferBytes", real.bufferBytes()),
            Long.getLong("pretend.localBytes", real.localBytes()),
            Integer.getInteger("pretend.groupSize", real.groupSize()));
    return new OpenClBackend(device, pretended, KernelSource::text);
  }

  @Override
  public Backend openDefault() {
    return open(0);
  }
}
