package dev.leverage.cli.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The bytes of one input, whose start can be looked at before a format reads them. */
final class Source {
  /** Reads a format that has its index at the end. */
  interface FileReader {
    Table read(Path path) throws IOException;
  }

  /** Enough for the long comments with which ARFF files open. */
  private static final int START_BYTES = 1 << 18;

  private static final int MAGIC_BYTES = 512;

  /** All the bytes, from the first. */
  final InputStream in;

  /** The regular file that holds these bytes, or null for a pipe or for unpacked data. */
  final @Nullable Path path;

  /** The first bytes, as one character each. */
  final String magic;

  private final byte[] start;

  Source(InputStream raw, @Nullable Path path) throws IOException {
    this.path = path;
    start = raw.readNBytes(START_BYTES);
    magic = new String(start, 0, Math.min(start.length, MAGIC_BYTES), ISO_8859_1);
    PushbackInputStream whole = new PushbackInputStream(raw, start.length + 1);
    whole.unread(start);
    in = whole;
  }

  /** The first lines, of which the last may be cut off. */
  Lines firstLines(InputFile file) throws IOException {
    return new Lines(new ByteArrayInputStream(start), file);
  }

  /** Hands over the file, or a temporary copy of the stream. */
  Table readAsFile(FileReader reader) throws IOException {
    if (path != null) {
      return reader.read(path);
    }
    Path copy = Files.createTempFile("leverage-", ".tmp");
    copy.toFile().deleteOnExit();
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      return reader.read(copy);
    } finally {
      Files.deleteIfExists(copy);
    }
  }
}
