package dev.leverage.internal.backend.cuda;

import dev.leverage.BackendException;
import dev.leverage.BackendKind;
import dev.leverage.DeviceStatus;
import dev.leverage.internal.backend.Backend;
import dev.leverage.internal.backend.Provider;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds and opens NVIDIA GPUs. */
public final class CudaProvider implements Provider {
  public CudaProvider() {}

  @Override
  public BackendKind kind() {
    return BackendKind.CUDA;
  }

  @Override
  public List<DeviceStatus> devices() {
    try {
      Installation cuda = Installation.get();
      List<DeviceStatus> statuses = new ArrayList<>();
      for (CudaDevice device : cuda.devices()) {
        boolean usable = cuda.compiler().supports(device);
        String text = usable ? cuda.describe(device) : cuda.compiler().whyNot(device);
        statuses.add(new DeviceStatus(kind(), device.index(), usable, text));
      }
      return statuses;
    } catch (BackendException e) {
      return List.of(new DeviceStatus(kind(), -1, false, String.valueOf(e.getMessage())));
    }
  }

  @Override
  public Backend open(int index) {
    Installation cuda = Installation.get();
    int count = cuda.devices().size();
    if (index < 0 || index >= count) {
      throw new BackendException(
          "there is no CUDA device " + index + ": choose one from 0 to " + (count - 1));
    }
    return CudaBackend.open(cuda, cuda.devices().get(index));
  }

  /** Opens the usable device with the most memory, and the first of equals. */
  @Override
  public Backend openDefault() {
    Installation cuda = Installation.get();
    Comparator<CudaDevice> worth =
        Comparator.comparing(cuda.compiler()::supports).thenComparingLong(CudaDevice::bytes);
    return CudaBackend.open(cuda, cuda.devices().stream().max(worth).orElseThrow());
  }
}
