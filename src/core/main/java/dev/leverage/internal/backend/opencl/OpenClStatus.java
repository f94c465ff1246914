package dev.leverage.internal.backend.opencl;

import dev.leverage.BackendException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.CLException;

/** Turns OpenCL's status codes into exceptions. JOCL's own switch for that is process-wide. */
final class OpenClStatus {
  private OpenClStatus() {}

  /** A call's status, also where other code has turned that switch on. */
  static int of(IntSupplier call) {
    try {
      return call.getAsInt();
    } catch (CLException e) {
      return e.getStatus() == CL.CL_SUCCESS ? CL.CL_INVALID_OPERATION : e.getStatus();
    }
  }

  static void check(IntSupplier call, String action) {
    check(of(call), action);
  }

  static void check(int status, String action) {
    if (status == CL.CL_SUCCESS) {
      return;
    }
    String hint =
        switch (status) {
          case CL.CL_MEM_OBJECT_ALLOCATION_FAILURE,
              CL.CL_OUT_OF_RESOURCES,
              CL.CL_OUT_OF_HOST_MEMORY ->
              ". Another program may be holding the device's memory";
          default -> "";
        };
    throw new BackendException(
        "OpenCL failed to " + action + ": " + CL.stringFor_errorCode(status) + hint);
  }

  /** Runs a call that returns an object and leaves its status in an array. */
  static <T> T create(String action, Function<int[], T> call) {
    int[] status = new int[1];
    List<T> created = new ArrayList<>();
    check(
        () -> {
          created.add(call.apply(status));
          return status[0];
        },
        action);
    return created.get(0);
  }
}
