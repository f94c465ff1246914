package dev.leverage.cli.io;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** {@link System#out}, which keeps its failures to itself unless asked. */
final class StandardOutput extends OutputStream {
  @Override
  public void write(int b) {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    System.out.write(bytes, offset, length);
    if (System.out.checkError()) {
      if (isPipe()) {
        throw new ClosedOutputException();
      }
      String message = "cannot write to standard output: is the disk full?";
      throw new UncheckedIOException(message, new IOException(message));
    }
  }

  /** A file has a position and a pipe has none. The system's own message depends on the locale. */
  private static boolean isPipe() {
    try {
      return new FileOutputStream(FileDescriptor.out).getChannel().position() < 0;
    } catch (IOException e) {
      return true;
    }
  }
}
