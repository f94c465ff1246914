package dev.leverage.internal.task.distributed;

import dev.leverage.internal.store.Archive;
import dev.leverage.internal.store.ArchiveFile;
import dev.leverage.internal.store.SafeText;
import dev.leverage.internal.task.ModelHeader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * A model's file in memory, which is how a model, or the plan for one, reaches another process. The
 * format is read and written through files, so each use makes a temporary one.
 */
public final class ModelBytes implements Serializable {
  private static final long serialVersionUID = 1;

  private interface FileUse<T> {
    T apply(Path file) throws IOException;
  }

  private final byte[] bytes;

  private ModelBytes(byte[] bytes) {
    this.bytes = bytes;
  }

  static ModelBytes of(ModelHeader header, Consumer<Archive> body) {
    return withFile(
        file -> {
          header.save(file, body);
          return new ModelBytes(Files.readAllBytes(file));
        });
  }

  /** Takes all of a stream. It is checked when it is used. */
  public static ModelBytes readFrom(InputStream in) throws IOException {
    return new ModelBytes(in.readAllBytes());
  }

  public void writeTo(OutputStream out) throws IOException {
    out.write(bytes);
  }

  <T> T read(BiFunction<ModelHeader, Archive, T> reader) {
    return withFile(
        file ->
            ArchiveFile.read(
                Files.write(file, bytes),
                archive -> reader.apply(ModelHeader.read(archive), archive)));
  }

  private static <T> T withFile(FileUse<T> use) {
    try {
      Path file = Files.createTempFile("leverage-", ".zip");
      try {
        return use.apply(file);
      } finally {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot keep a model in the temporary folder: " + SafeText.cause(e), e);
    }
  }
}
