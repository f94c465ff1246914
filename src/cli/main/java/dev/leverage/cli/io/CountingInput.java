package dev.leverage.cli.io;

import java.io.IOException;
import java.io.InputStream;

/** A stream that counts the bytes read from it. Closing it leaves the other stream open. */
class CountingInput extends InputStream {
  long count;
  private final InputStream in;

  CountingInput(InputStream in) {
    this.in = in;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int n = in.read(bytes, offset, length);
    count += Math.max(n, 0);
    return n;
  }
}
